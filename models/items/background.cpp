#include "models/items/background.h"

#include <QThreadPool>

namespace relaylens::items {

void run_in_background(std::function<void()> work) {
    // Jobs wait for disks and servers, so there must be more threads than a small machine has cores.
    constexpr int fewest_threads = 8;
    QThreadPool& pool = *QThreadPool::globalInstance();
    pool.setMaxThreadCount(std::max(pool.maxThreadCount(), fewest_threads));
    pool.start(std::move(work));
}

void dispose(std::shared_ptr<const void> object) {
    if (object)
        run_in_background([last = std::move(object)]() mutable { last.reset(); });
}

} // namespace relaylens::items
