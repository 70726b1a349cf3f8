#include "ui/connect/task_queue.h"

#include "models/base/error.h"
#include "ui/theme/text.h"

namespace relaylens::connect {

TaskQueue::TaskQueue() : thread_([this](const std::stop_token& stop) { work(stop); }) {}

void TaskQueue::add(Task task, OnFailure on_failure) {
    const std::scoped_lock lock(mutex_);
    tasks_.emplace_back(std::move(task), std::move(on_failure));
    added_.notify_one();
}

void TaskQueue::work(const std::stop_token& stop) {
    while (true) {
        std::unique_lock lock(mutex_);
        if (!added_.wait(lock, stop, [&] { return !tasks_.empty(); }))
            return;
        const auto [task, on_failure] = std::move(tasks_.front());
        tasks_.pop_front();
        lock.unlock();

        Outcome outcome;
        try {
            outcome = task(stop);
        } catch (const Cancelled&) {
            continue;
        } catch (const std::exception& failure) {
            outcome = std::bind_front(on_failure, theme::qt(failure.what()));
        }
        if (outcome)
            QMetaObject::invokeMethod(&receiver_, std::move(outcome), Qt::QueuedConnection);
    }
}

} // namespace relaylens::connect
