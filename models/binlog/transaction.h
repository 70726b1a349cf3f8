#pragma once

#include "models/binlog/gtid_event.h"
#include "models/binlog/query_event.h"

namespace relaylens::binlog {

/// What is known of a transaction from its first event.
struct Transaction {
    GtidEvent gtid; ///< All defaults in a log without GTID events.
    std::string file;
    std::uint64_t position = 0;
    std::uint32_t server_id = 0;
    /// When this log's server committed it; before MySQL 8.0 and on MariaDB, the first event's timestamp.
    WallTime time;
    /// Known at its end. A COMMIT query stands in place of an Xid for tables without transactions.
    bool ended_by_commit_query = false;
};

enum class Outcome : std::uint8_t {
    Committed,
    RolledBack, ///< Only its changes to non-transactional tables stand.
    Prepared,   ///< XA: a later transaction commits it or rolls it back.
    Abandoned,  ///< Another began before it ended, as in a relay log after a lost connection.
};

constexpr std::string_view encrypted_log_advice =
    "the log is encrypted. Read it from its server, which decrypts it: give mysql://user@host as the source";

/// Finds where transactions begin and end, looking into no event but GTIDs and queries.
class Boundaries {
public:
    struct Step {
        bool abandons = false; ///< The open transaction ended before this event.
        bool begins = false;
        std::optional<Outcome> ends; ///< With this event.
    };

    /// Takes the next stored event; a payload is taken whole.
    Step next(const Event& event, const Format& format);
    /// The same for a query that is parsed already.
    Step next(QueryKind kind);

    bool inside() const { return state_ != State::Outside; }

private:
    enum class State : std::uint8_t { Outside, Announced, Explicit };

    State state_ = State::Outside;
};

} // namespace relaylens::binlog
