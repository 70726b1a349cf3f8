#pragma once

#include <QObject>

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

namespace relaylens::connect {

/// Runs tasks in order, off the GUI thread. Its end triggers their stop token and waits for them all, so
/// that no change is lost on quitting.
class TaskQueue {
public:
    /// What is left to do on the GUI thread. It may be empty, and is dropped if the queue is gone by then.
    using Outcome = std::function<void()>;
    using Task = std::function<Outcome(const std::stop_token&)>;
    using OnFailure = std::function<void(const QString& message)>;

    TaskQueue();

    /// `on_failure` gets the message of what the task throws, on the GUI thread.
    void add(Task task, OnFailure on_failure);

private:
    void work(const std::stop_token& stop);

    QObject receiver_;
    std::mutex mutex_;
    std::condition_variable_any added_;
    std::deque<std::pair<Task, OnFailure>> tasks_;
    std::jthread thread_;
};

} // namespace relaylens::connect
