#pragma once

#include "models/binlog/decoder.h"

namespace relaylens::log {

/// One second may be a moment in which the clock ticked.
constexpr std::uint64_t min_long_seconds = 2;

/// Enough to hold up a replica noticeably.
constexpr bool is_large(std::uint64_t bytes, std::uint64_t rows) {
    return bytes >= (16 << 20) || rows >= 100'000;
}

/// Tells how long a transaction took, from the start of its first logged statement to its commit. The log has
/// only whole seconds.
class TransactionClock {
public:
    void see(const binlog::Event& event) {
        // Only a statement's events bear the time at which it began.
        const binlog::EventType type = event.type();
        if (binlog::is_query(type) || binlog::is_rows(type) || type == binlog::EventType::Xid) {
            earliest_ = earliest_ == 0 ? event.timestamp() : earliest_;
            latest_ = event.timestamp();
        }
    }
    void see(const binlog::Statement& statement) {
        latest_ = statement.event.timestamp() + statement.query.seconds;
    }
    /// Takes in what another clock saw of the rest of the transaction.
    void go_on_with(const TransactionClock& later) {
        earliest_ = earliest_ == 0 ? later.earliest_ : earliest_;
        latest_ = later.latest_ == 0 ? latest_ : later.latest_;
    }

    std::uint64_t seconds(const binlog::Transaction& transaction) const {
        // Timestamps are copied from the server where it began, so only that server's commit time will do.
        const WallTime committed = transaction.gtid.original_commit_time;
        const std::int64_t last =
            committed == WallTime() ? latest_ : committed.time_since_epoch() / std::chrono::seconds(1);
        return earliest_ == 0 ? 0 : std::max<std::int64_t>(last - earliest_, 0);
    }

private:
    std::uint32_t earliest_ = 0, latest_ = 0;
};

} // namespace relaylens::log
