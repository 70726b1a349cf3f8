#include "models/items/job_runner.h"

#include <QCoreApplication>
#include <QPromise>
#include <QThreadPool>

#include <mutex>

namespace relaylens::items {
namespace {

/// Qt's own locks already order each hand-over between threads, but TSan cannot see into Qt. It sees this.
std::recursive_mutex hand_over;

void take_over() {
    const std::scoped_lock lock(hand_over);
}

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
    const std::scoped_lock lock(hand_over);
    ++pending_;
    const std::stop_token stop = stop_.get_token();
    QPromise<Delivery> promise;
    promise.start();
    promise.future().then(qApp, [this, stop](QFuture<Delivery> done) {
        take_over();
        Delivery delivery = done.takeResult();
        // A stale result may be the last to hold a closed log's index, or the demo's servers.
        if (stop.stop_requested())
            return dispose(std::make_shared<Delivery>(std::move(delivery)));
        // Only the GUI thread cancels, so `this` is still there.
        --pending_;
        delivery();
    });
    QPromise<void> ended;
    ended.start();
    auto previous = std::exchange(last_, ended.future());
    previous.then(&job_pool(), [promise = std::move(promise), ended = std::move(ended), job = std::move(job),
                                stop]() mutable {
        take_over();
        auto delivery = std::exchange(job, nullptr)(stop);
        const std::scoped_lock finishing(hand_over);
        promise.addResult(std::move(delivery));
        promise.finish();
        ended.finish();
    });
}

void JobRunner::cancel() {
    std::exchange(stop_, {}).request_stop();
    last_ = QtFuture::makeReadyVoidFuture();
    pending_ = 0;
}

void dispose(std::shared_ptr<const void> object) {
    const std::scoped_lock lock(hand_over);
    if (object)
        job_pool().start([last = std::move(object)]() mutable {
            take_over();
            last.reset();
            take_over();
        });
}

void wait_for_jobs() {
    job_pool().waitForDone();
    take_over();
    QCoreApplication::sendPostedEvents(qApp, QEvent::MetaCall);
    job_pool().waitForDone();
    take_over();
}

} // namespace relaylens::items
