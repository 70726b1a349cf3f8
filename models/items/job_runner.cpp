#include "models/items/job_runner.h"

#include <QCoreApplication>
#include <QPromise>
#include <QThreadPool>

namespace relaylens::items {
namespace {

QThreadPool& job_pool() {
    static QThreadPool& pool = []() -> QThreadPool& {
        // Jobs mostly wait for disks and servers, and those that hang must leave threads for the rest.
        constexpr int max_threads = 64;
        QThreadPool::globalInstance()->setMaxThreadCount(max_threads);
        qAddPostRoutine(wait_for_jobs);
        return *QThreadPool::globalInstance();
    }();
    return pool;
}

} // namespace

void JobRunner::enqueue(std::move_only_function<Delivery(const std::stop_token&)> job) {
    ++pending_;
    const std::stop_token stop = stop_.get_token();
    QPromise<Delivery> promise;
    promise.start();
    promise.future().then(qApp, [this, stop](QFuture<Delivery> done) {
        Delivery delivery = done.takeResult();
        // A stale result may be the last to hold a closed log's index, or the demo's servers.
        if (stop.stop_requested())
            return dispose(std::make_shared<Delivery>(std::move(delivery)));
        // Only the GUI thread cancels, so `this` is still there.
        --pending_;
        delivery();
    });
    last_ = last_.then(&job_pool(), [promise = std::move(promise), job = std::move(job), stop]() mutable {
        promise.addResult(std::exchange(job, nullptr)(stop));
        promise.finish();
    });
}

void JobRunner::cancel() {
    std::exchange(stop_, {}).request_stop();
    last_ = QtFuture::makeReadyVoidFuture();
    pending_ = 0;
}

void dispose(std::shared_ptr<const void> object) {
    if (object)
        job_pool().start([last = std::move(object)]() mutable { last.reset(); });
}

void wait_for_jobs() {
    job_pool().waitForDone();
    QCoreApplication::sendPostedEvents(qApp, QEvent::MetaCall);
    job_pool().waitForDone();
}

} // namespace relaylens::items
