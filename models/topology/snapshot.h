#pragma once

#include "models/topology/finding_code.h"
#include "models/topology/link_kind.h"
#include "models/topology/server_status.h"

// What the monitor concludes at one moment. Views, history and reports read nothing else.
namespace relaylens::replication {

// Both are in models/findings.
struct Diagnosis;
struct FindingDetails;

/// Names a server for as long as the monitor runs.
enum class ServerKey : std::uint32_t {};

/// The age of the oldest transaction that a replica has not applied.
struct Lag {
    std::optional<Duration> value;    ///< Empty if unknown, or if there is only a lower bound.
    std::optional<Duration> at_least; ///< Empty if nothing is known.
    std::optional<Duration> at_most;
    std::string why_unknown; ///< A phrase, whenever `value` is empty.
    /// What it is likely to be at least. That can be far more than is proven, as by the times of row events.
    std::optional<Duration> likely_at_least;
};

/// The one word for how a server or channel is doing, worst last.
enum class Health { Unknown, Source, InSync, Lagging, Stalled, Stopped, Error };

/// One way in which transactions reach a server.
struct Channel {
    ChannelStatus status;
    std::optional<ServerKey> source;
    LinkKind kind = LinkKind::Channel;
    Health health = Health::Unknown;

    Lag lag;     ///< Behind the origin.
    Lag hop_lag; ///< Behind the direct source.
    /// The age of the oldest transaction of the direct source that has not even arrived.
    Lag receive_lag;
    Duration path_delay{}; ///< The delays configured between the origin and here.

    std::string oldest_missing;                       ///< The GTID that it waits on, where one stands out.
    std::optional<std::uint64_t> transactions_behind; ///< The origin.
    std::optional<std::uint64_t> not_received;        ///< Of the direct source's transactions.
    std::optional<std::uint64_t> not_applied;         ///< Of those received.
    std::optional<std::uint64_t> bytes_behind;        ///< In the direct source's binlog.
    /// Empty if unknown or not behind; Duration::max() if it is not gaining.
    std::optional<Duration> catches_up_in;
    /// How long the source will keep the oldest binlog that this channel still needs.
    std::optional<Duration> binlogs_expire_in;
    /// For how long the source has had more to send while nothing arrived. Empty if it has not.
    std::optional<Duration> starved_for;
    /// Null unless it is behind and has been looked into.
    std::shared_ptr<const Diagnosis> diagnosis;
};

enum class Contact {
    Connecting, ///< No attempt has finished yet.
    Connected,
    Unreachable,  ///< Polls fail or get no answer. The monitor keeps trying.
    LoginRefused, ///< Nothing is tried again until the user acts.
    Seen,         ///< Named by a monitored server, but not connected to.
    Reader,       ///< Reads a binlog without being a replica, as CDC tools do.
};

/// What keeps us from polling a server that is known to be up.
enum class Obstacle { None, Busy, BinlogStalled };

struct Server {
    ServerKey key{};
    /// The same across restarts and changes of address. Empty until the server has answered once.
    std::string identity;
    std::string name;    ///< The user's name for it, else its address.
    std::string address; ///< As the user gave it, without user or scheme.
    /// What is dialled; for a server that is only seen, what was claimed for it, which may lack the host.
    std::string host;
    std::uint16_t port = 0;
    Contact contact = Contact::Connecting;
    std::string problem;     ///< Why it is unreachable or refused, with the remedy.
    unsigned error_code = 0; ///< That of the ServerError behind `problem`, if there is one.
    Obstacle obstacle = Obstacle::None;
    std::optional<ServerKey> seen_by;
    /// Set if this address leads to a server that is also monitored under that key. An alias has its own
    /// status and channels, but is left out of graphs, findings and history.
    std::optional<ServerKey> alias_of;
    Health health = Health::Unknown;

    /// The last poll that succeeded, so stale unless `contact` is Connected. Null if there was none.
    std::shared_ptr<const ServerStatus> status;
    std::optional<WallTime> last_answer;
    /// A replica or reader that is only seen has one too, with nothing known but its `source`.
    std::vector<Channel> channels;
    std::optional<double> transactions_per_second;
    bool takes_writes = false; ///< It has lately, and more than once, committed transactions of its own.

    gtid::GtidSet errant;                          ///< What no upstream server has.
    std::vector<gtid::MariadbGtid> mariadb_errant; ///< The last of these in each domain.
    bool errant_grows = false;
    gtid::GtidSet lost_by_source;    ///< What its source once wrote and no longer has.
    std::optional<gtid::Uuid> uuid;  ///< Its own or, if it is only seen, the one claimed for it.
    std::uint32_t server_id = 0;     ///< Likewise.
    std::optional<gtid::Uuid> group; ///< The replication group that it is or was a member of.
};

struct Finding {
    Code code;
    Severity severity = Severity::Warning;
    ServerKey server{};
    std::string channel;
    std::shared_ptr<const FindingDetails> details; ///< Never null.
    std::string gtids;
    std::vector<std::string> tables;
    WallTime since;
    bool muted = false;
};

/// Lag beyond the configured delays at which a replica counts as lagging.
struct LagThresholds {
    Duration warning = std::chrono::seconds(10);
    Duration critical = std::chrono::seconds(60);

    bool operator==(const LagThresholds&) const = default;
};

struct Snapshot {
    WallTime time;
    Duration interval{};
    LagThresholds thresholds;
    /// Monitored servers in the order they were added, then those only seen.
    std::vector<Server> servers;
    std::vector<Finding> findings; ///< The problems, worst first.
    std::vector<Finding> advice;   ///< Settings worth changing. They are no problems, and are not recorded.
    /// Every server has been tried, and no lag reading or finding waits for a further poll.
    bool settled = false;

    const Server* find(ServerKey key) const;
};

} // namespace relaylens::replication
