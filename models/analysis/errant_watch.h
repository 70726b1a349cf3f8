#pragma once

#include "models/topology/graph.h"

namespace relaylens::replication {

/// Finds the transactions that a replica has and its sources lack.
///
/// Under writes, a replica polled after its source always seems to be ahead of it. So a replica's poll is
/// held back until every source has been polled again, and compared with those later polls.
///
/// In a ring a member's own transactions are meant to be there first, so only those count that will not go
/// round: the next member has applied its binlog past them, and still lacks them.
class ErrantWatch {
public:
    void update(std::span<Server> servers, const Graph& graph, Instant now);

private:
    struct Memory {
        std::shared_ptr<const ServerStatus> held;
        std::vector<ServerKey> sources;
        gtid::GtidSet errant;
        gtid::GtidSet lost_by_source;
        std::vector<gtid::MariadbGtid> mariadb_errant;
        std::optional<Instant> grew;
        /// In a ring: a poll, held until the next members have applied that much, and what they then lacked.
        std::shared_ptr<const ServerStatus> going_round;
        gtid::GtidSet left_behind;
    };

    static void follow_ring(Memory& memory, const Server& member, const Graph& graph);
    static void judge(Memory& memory, const Server& replica, const Graph& graph, Instant now);

    std::unordered_map<ServerKey, Memory> memory_;
};

} // namespace relaylens::replication
