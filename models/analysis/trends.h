#pragma once

#include "models/lag/commit_time_lookup.h"
#include "models/topology/graph.h"

#include <deque>

namespace relaylens::replication {

/// Fills in what shows only over several polls: rates, writers, time to catch up and silent receivers.
class Trends {
public:
    void update(std::span<Server> servers, const Graph& graph, Instant now);

private:
    struct ServerMemory {
        std::shared_ptr<const ServerStatus> last;
        std::shared_ptr<const ServerStatus> counted; ///< Where the next rate is measured from.
        std::optional<double> rate;
        std::optional<Instant> wrote;        ///< The last poll that showed transactions of its own.
        std::optional<Instant> wrote_before; ///< The one before that.
    };
    struct ChannelMemory {
        std::deque<std::pair<Instant, Duration>> lags;
        LogPosition received;
        std::optional<Instant> starved_since;
        bool was_fed = false; ///< `starved_since` is a poll that showed it catching up.
    };

    static void follow_writes(ServerMemory& memory, Server& server, Instant now);
    static void follow_lag(ChannelMemory& memory, Channel& channel, Instant now);
    static void follow_receiver(ChannelMemory& memory, Channel& channel, const Server& source,
                                Instant polled);

    std::unordered_map<ServerKey, ServerMemory> servers_;
    std::map<ChannelId, ChannelMemory> channels_;
};

} // namespace relaylens::replication
