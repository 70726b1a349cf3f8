#pragma once

#include "models/log/cache/cache_lister.h"
#include "models/log/cache/download.h"
#include "models/log/index/log_session.h"

#include <atomic>

namespace relaylens::log {

/// What the cache holds of one server, indexed in the background, and the means to add to it. `session()`
/// stops and resumes the live stream, which is stopped at first. Any thread may use it.
class ServerSession {
public:
    /// A transaction. Its index is the session's, or one of its surroundings while that is incomplete.
    struct Found {
        std::shared_ptr<TransactionIndex> index;
        TransactionNumber number{};
    };
    struct Holdings {
        CaptureCache::Usage usage;
        /// Of logs that the server no longer has, with the time of each one's first event.
        std::vector<std::pair<LogCopy, WallTime>> earlier;
        std::optional<LogCopy> shown;
        /// Of that copy. It is replaced when something older has been fetched.
        std::shared_ptr<TransactionIndex> index;
        /// Whether the server has been seen to have the log that is shown.
        bool confirmed = false;
        bool streamed_by_another = false;
        /// How often a capture has ended since this began, because the server had another log.
        int log_changes = 0;
    };

    /// With `earlier`, it shows that copy of a log which the server no longer has, and never connects.
    ServerSession(mysql::ConnectionOptions server, CaptureCache cache, std::optional<LogCopy> earlier = {});
    /// Waits for its threads.
    ~ServerSession();

    LogSession& session() { return session_; }
    Holdings holdings() const;

    // These wait for the server and the disk, and throw Error or Cancelled.

    /// The first transaction from `place` on. It is fetched, with a few after it, unless it is cached.
    Found find(const Place& place, const std::stop_token& stop);
    /// Fetches the transactions of a gap, up to a quarter of the quota. Returns the first.
    Found fill(const Gap& gap, const std::stop_token& stop);
    /// Stops the stream and deletes all that is cached of this server.
    void erase();

private:
    std::shared_ptr<TransactionIndex> latest_index() const { return lister_.state().index; }
    void stream(const std::stop_token& stop);
    void stream_once(const std::stop_token& stop);
    MatchedLog match(const std::stop_token& stop);
    void show_last_copy();
    void take_stock();

    Found find_on_server(const Place& place, const std::stop_token& stop);
    std::optional<Found> find_in_cache(const Place& place, const std::stop_token& stop);
    Found obtain(const MatchedLog& log, const LogPosition& target, std::uint64_t more,
                 const std::stop_token& stop);
    std::optional<Found> find_cached(const LogCopy& copy, const LogPosition& position,
                                     const std::stop_token& stop);
    void interrupt_stream();

    const CaptureRoute route_;
    const std::optional<LogCopy> earlier_;

    std::mutex showing_;
    std::optional<LogCopy> last_copy_; ///< Guarded by `showing_`.
    mutable std::mutex mutex_;
    Holdings holdings_;
    std::optional<LogCopy> confirmed_copy_;
    std::stop_source interruption_;
    /// The stream waits for them before it starts again.
    std::atomic<int> fetches_ = 0;

    LogSession session_;
    CacheLister lister_;
};

} // namespace relaylens::log
