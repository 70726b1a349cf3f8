#pragma once

#include "models/log/index/transaction_index.h"

#include <condition_variable>
#include <functional>
#include <thread>

namespace relaylens::log {

struct SessionStatus {
    enum class Phase {
        Opening,
        Indexing,
        Watching, ///< All files are indexed; the last may still grow.
        Streaming,
        Reconnecting,
        Stopped,
        Failed,
    };

    Phase phase = Phase::Opening;
    /// Why it is reconnecting or has failed, or what the last file lacks so far.
    std::string problem;
    /// What did not stop the reading: a damaged file, an incident. Only the first few are kept.
    std::vector<std::string> warnings;
    std::size_t warning_count = 0;

    /// Of files: indexed and in all.
    std::uint64_t bytes = 0, byte_limit = 0;
};

/// Some files or a server's stream, being read on a thread of its own. No call waits for the disk or the
/// network, except the destructor and `stop_and_wait`.
class LogSession {
public:
    /// Fills the index until it is stopped. It runs again after each `resume`, to go on where it was stopped.
    using Reader = std::move_only_function<void(LogSession& session, const std::stop_token& stop)>;

    enum class Start : std::uint8_t { Running, Stopped };

    explicit LogSession(Reader reader, Start start = Start::Running);
    ~LogSession();

    std::shared_ptr<TransactionIndex> index() const;
    /// For a server, whose cache is indexed anew at times. Whoever shows the index chooses the moment.
    void set_index(std::shared_ptr<TransactionIndex> index);

    SessionStatus status() const;

    /// What is indexed stays.
    void stop();
    void stop_and_wait();
    /// After `stop` or a failure.
    void resume();

    // For the reader.
    void update(const std::function<void(SessionStatus&)>& change);
    void set_phase(SessionStatus::Phase phase, const std::string& problem = {});
    void warn(const std::string& warning);

private:
    void work(const std::stop_token& closing);

    std::shared_ptr<TransactionIndex> index_ = std::make_shared<TransactionIndex>();

    Reader reader_;

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    SessionStatus status_;
    bool should_run_;
    bool running_ = false;
    std::stop_source run_stop_;
    std::jthread thread_;
};

/// Binlogs, relay logs, index files and folders. A damaged file gives what is whole in it, and a warning.
std::unique_ptr<LogSession> browse_files(std::vector<std::filesystem::path> paths);

} // namespace relaylens::log
