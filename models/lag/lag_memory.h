#pragma once

#include "models/lag/commit_time_lookup.h"
#include "models/lag/watermarks.h"

#include <unordered_map>

namespace relaylens::replication {

/// What a server lacks of everything upstream, at one poll.
struct Unapplied {
    CommitWindow oldest; ///< Its original commit.
    /// Empty unless GTIDs are compared all the way up.
    std::optional<gtid::GtidSet> transactions;
};

/// What earlier polls have shown.
struct LagMemory {
    struct OfServer {
        std::shared_ptr<const ServerStatus> recorded;
        LogPosition previous_binlog_end; ///< At the poll before that.
        WatermarkLog log;
        gtid::GtidSet transactions;
        Unapplied unapplied; ///< Over all its channels.
        std::string why_unknown;
    };
    struct OfChannel {
        std::optional<ServerKey> source;
        std::optional<CommitTime> looked_up;
        WatermarkLog arrivals; ///< In place of the watermarks of a source that is not monitored.
        gtid::GtidSet missing;
        /// How far it had read, held until a later poll of the source can be compared with it.
        LogPosition read_up_to;
        std::vector<gtid::MariadbGtid> applied_of_source; ///< Likewise.
        Instant read_by;
        bool past_the_end = false;
    };

    Duration interval{};
    std::unordered_map<ServerKey, OfServer> servers;
    std::map<ChannelId, OfChannel> channels;
};

} // namespace relaylens::replication
