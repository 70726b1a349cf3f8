#pragma once

#include "models/capture/capture_cache.h"
#include "models/capture/stream_chunk.h"
#include "models/capture/transaction_index.h"
#include "models/mysql/connection_options.h"

#include <condition_variable>
#include <thread>

namespace relaylens::capture {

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

    /// Of files: indexed and in all. Of a stream: in the cache, and its quota.
    std::uint64_t bytes = 0, byte_limit = 0;
    /// Of a stream.
    std::filesystem::path cache_folder;
    /// Of a stream: where in the server's binlog it began.
    std::optional<LogPosition> start;
};

/// Some files or a server's stream, being indexed on a thread of its own. No call waits for the disk or the
/// network, except the destructor, which waits for that thread and erases the capture.
class LogSession {
public:
    /// Fills the index until it is stopped. It runs again after each `resume`, to go on where it was stopped.
    class Reader {
    public:
        virtual ~Reader() = default;
        virtual void run(LogSession& session, const std::stop_token& stop) = 0;
    };

    explicit LogSession(std::unique_ptr<Reader> reader);
    ~LogSession();

    const std::shared_ptr<TransactionIndex>& index() const { return index_; }

    SessionStatus status() const;

    /// What is indexed stays.
    void stop();
    /// After `stop` or a failure.
    void resume();

    // For the reader.
    void update(const std::function<void(SessionStatus&)>& change);
    void warn(const std::string& warning);

private:
    void work(const std::stop_token& closing);

    std::shared_ptr<TransactionIndex> index_ = std::make_shared<TransactionIndex>();

    std::unique_ptr<Reader> reader_;

    mutable std::mutex mutex_;
    std::condition_variable_any resumed_;
    SessionStatus status_;
    bool should_run_ = true;
    std::stop_source run_stop_;
    std::jthread thread_;
};

/// Binlogs, relay logs, index files and folders. A damaged file gives what is whole in it, and a warning.
std::unique_ptr<LogSession> browse_files(std::vector<std::filesystem::path> paths);

struct CaptureRequest {
    mysql::ConnectionOptions server;
    std::filesystem::path cache_parent;
    std::uint64_t quota = default_capture_quota;
    /// If empty: the start of the present binlog file while that is small, and else its end.
    std::optional<LogPosition> from;
    /// The capture stops by itself a sixteenth of the quota after this, so that it stays in the cache and the
    /// server is not asked for days of binlog.
    std::optional<Place> goal;
};

/// Streams a server's binlog into a CaptureCache.
std::unique_ptr<LogSession> browse_server(CaptureRequest request);

} // namespace relaylens::capture
