#include "models/log/index/log_session.h"

namespace relaylens::log {

LogSession::LogSession(Reader reader, Start start)
    : reader_(std::move(reader)),
      status_{start == Start::Running ? SessionStatus::Phase::Opening : SessionStatus::Phase::Stopped},
      should_run_(start == Start::Running),
      thread_([this](const std::stop_token& closing) { work(closing); }) {}

LogSession::~LogSession() {
    stop();
}

std::shared_ptr<TransactionIndex> LogSession::index() const {
    const std::scoped_lock lock(mutex_);
    return index_;
}

void LogSession::set_index(std::shared_ptr<TransactionIndex> index) {
    const std::scoped_lock lock(mutex_);
    index_ = std::move(index);
}

SessionStatus LogSession::status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
}

void LogSession::stop() {
    std::unique_lock lock(mutex_);
    should_run_ = false;
    if (status_.phase == SessionStatus::Phase::Opening)
        status_.phase = SessionStatus::Phase::Stopped;
    std::stop_source running = run_stop_;
    lock.unlock();
    running.request_stop();
}

void LogSession::stop_and_wait() {
    stop();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !running_; });
}

void LogSession::resume() {
    const std::scoped_lock lock(mutex_);
    if (running_ && !run_stop_.stop_requested())
        return;
    should_run_ = true;
    status_.phase = SessionStatus::Phase::Opening;
    status_.problem.clear();
    changed_.notify_all();
}

void LogSession::update(const std::function<void(SessionStatus&)>& change) {
    const std::scoped_lock lock(mutex_);
    change(status_);
}

void LogSession::set_phase(SessionStatus::Phase phase, const std::string& problem) {
    const std::scoped_lock lock(mutex_);
    status_.phase = phase;
    status_.problem = problem;
}

void LogSession::warn(const std::string& warning) {
    constexpr std::size_t warnings_kept = 3;
    const std::scoped_lock lock(mutex_);
    if (++status_.warning_count <= warnings_kept)
        status_.warnings.push_back(warning);
}

void LogSession::work(const std::stop_token& closing) {
    using enum SessionStatus::Phase;
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, closing, [&] { return should_run_; })) {
        should_run_ = false;
        running_ = true;
        run_stop_ = {};
        const std::stop_token stop = run_stop_.get_token();
        lock.unlock();

        SessionStatus::Phase phase = Stopped;
        std::string problem;
        try {
            reader_(*this, stop);
        } catch (const Cancelled&) {
            phase = Stopped;
        } catch (const std::exception& error) {
            phase = Failed;
            problem = error.what();
        }

        lock.lock();
        status_.phase = should_run_ ? Opening : phase;
        status_.problem = std::move(problem);
        running_ = false;
        changed_.notify_all();
    }
}

} // namespace relaylens::log
