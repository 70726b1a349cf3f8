#pragma once

#include "models/lag/channel_lag.h"

namespace relaylens::replication {

/// Measures lag by watermarks, as docs/lag.md explains.
class LagMeter {
public:
    explicit LagMeter(Duration interval) : memory_{.interval = interval} {}

    /// Fills in the lag and backlog of every channel.
    std::vector<CommitTimeLookup> measure(std::span<Server> servers, const Graph& graph, Instant now);
    void learn(const ChannelId& channel, const CommitTime& time);

private:
    void measure_server(Server& server, const Graph& graph, Instant now,
                        std::vector<CommitTimeLookup>& requests);
    void record(const Server& server);
    void forget(std::span<const Server> servers, const Graph& graph);

    LagMemory memory_;
};

} // namespace relaylens::replication
