#pragma once

#include "models/log/cache/segment_index.h"

#include <thread>

namespace relaylens::log {

/// Keeps an index of one LogCopy up to date, on a thread of its own, whoever writes or drops the segments.
/// When it takes a new index, the old one stays until that is complete.
class CacheLister {
public:
    struct State {
        std::optional<LogCopy> copy;
        std::shared_ptr<TransactionIndex> index = std::make_shared<TransactionIndex>();
    };

    /// `tick` is called on that thread, about twice a second.
    CacheLister(Indexer::Warn warn, std::function<void()> tick);

    void start();
    void stop_and_wait() { thread_ = {}; }

    void show(const LogCopy& copy);
    /// Has it look now, rather than in a moment.
    void wake(bool new_files);
    State state() const;

    /// Stands for all that is cached now.
    enum class Ticket : std::uint64_t {};
    Ticket ask_to_catch_up();
    /// Whether that is in the index, after waiting up to `patience` for it. Throws Cancelled.
    bool has_caught_up(Ticket ticket, Duration patience = {}, const std::stop_token& stop = {}) const;

private:
    void work(const std::stop_token& stop);
    void list(const LogCopy& copy, const std::stop_token& stop);
    void publish();

    Indexer::Warn warn_;
    std::function<void()> tick_;
    std::optional<SegmentIndex> listed_;

    mutable std::mutex mutex_;
    mutable std::condition_variable_any changed_;
    State state_;
    bool woken_ = false;
    /// Of looks at the folder.
    std::uint64_t scans_wanted_ = 0, scans_done_ = 0;
    std::jthread thread_;
};

} // namespace relaylens::log
