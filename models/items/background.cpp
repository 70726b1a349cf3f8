#include "models/items/background.h"

namespace relaylens::items {

QThreadPool& background_pool() {
    // Jobs wait for disks and servers, so there must be more threads than a small machine has cores.
    constexpr int min_threads = 8;
    QThreadPool& pool = *QThreadPool::globalInstance();
    pool.setMaxThreadCount(std::max(pool.maxThreadCount(), min_threads));
    return pool;
}

void dispose(std::shared_ptr<const void> object) {
    if (object)
        background_pool().start([last = std::move(object)]() mutable { last.reset(); });
}

} // namespace relaylens::items
