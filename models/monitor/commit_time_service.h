#pragma once

#include "models/lag/commit_time_lookup.h"
#include "models/monitor/find_definition.h"

#include <functional>
#include <future>

namespace relaylens::monitor {

/// Asks sources for the first transaction that a replica lacks. That makes a source scan a binlog, so each
/// channel may ask once when it is first seen, and after that each source is asked at most once a minute.
class CommitTimeService {
public:
    using Answers = std::vector<std::pair<replication::ChannelId, replication::CommitTime>>;

    CommitTimeService() = default;
    CommitTimeService(const CommitTimeService&) = delete;
    CommitTimeService& operator=(const CommitTimeService&) = delete;
    ~CommitTimeService() { stop_.request_stop(); }

    /// Starts what the budget allows of `requests`, which belong to `snapshot`.
    void ask(std::vector<replication::CommitTimeLookup> requests, const replication::Snapshot& snapshot,
             const FindDefinition& find);
    /// The answers that have come since the last call.
    Answers collect();
    bool is_busy() const { return !jobs_.empty(); }
    /// Returns early if no question is open.
    void wait(Duration patience) const;

private:
    bool may_ask(const replication::CommitTimeLookup& request, Instant now);

    std::stop_source stop_;
    std::map<replication::ChannelId, Instant> free_until_;
    std::map<replication::ServerKey, Instant> rests_until_;
    std::map<replication::ServerKey, std::future<Answers>> jobs_;
};

} // namespace relaylens::monitor
