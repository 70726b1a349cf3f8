#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::replication {

/// Whether a server is the source that a channel names only by a server_id, which many clusters share.
class SourceMatch {
public:
    enum class Verdict { TooEarly, Matches, Unverified };

    /// To be called with each poll of either server.
    Verdict update(const Server& source, const Server& replica, const ChannelStatus& channel);

private:
    /// How far a position has moved between the last two polls.
    struct Step {
        LogPosition from;
        LogPosition to;
        std::optional<Instant> polled;

        void advance(const LogPosition& position, Instant sent);
    };

    Step written_;
    Step received_;
    /// Where the two were when they began to agree.
    std::optional<LogPosition> agreed_at_;
    bool proven_ = false;
    std::optional<Instant> first_poll_;
};

} // namespace relaylens::replication
