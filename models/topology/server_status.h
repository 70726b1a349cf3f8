#pragma once

#include "models/base/instant.h"
#include "models/dialect/dialect.h"
#include "models/gtid/gtid_set.h"
#include "models/gtid/mariadb_gtid.h"

#include <map>
#include <memory>

// What a server says about itself, in no particular dialect. Nothing here is inferred.
namespace relaylens::replication {

struct LogPosition {
    std::string file; ///< Empty if there is no position.
    std::uint64_t offset = 0;

    std::string text() const { return file + ':' + std::to_string(offset); }
    bool operator==(const LogPosition&) const = default;
    /// bin.1000000 follows bin.999999.
    std::strong_ordering operator<=>(const LogPosition& other) const {
        return std::forward_as_tuple(file.size(), file, offset) <=>
               std::forward_as_tuple(other.file.size(), other.file, other.offset);
    }
};

struct BinlogFile {
    std::string name;
    std::uint64_t size = 0;
};

/// What seldom changes, and is read less often than the rest.
struct ServerSettings {
    std::string version;
    Dialect dialect = dialect_for(version);
    std::string hostname;
    std::uint16_t port = 0;
    std::string datadir;
    WallTime started;    ///< By its own clock, to about a second.
    std::string account; ///< Ours, as GRANT spells it.

    bool log_bin = false;
    bool log_replica_updates = false;
    std::string binlog_format;
    std::string binlog_row_image;
    std::string gtid_mode;                    ///< Empty where GTIDs are always on.
    std::optional<Duration> binlog_retention; ///< Empty if binlogs never expire.
    std::optional<gtid::Uuid> group_name;     ///< Of group replication.
    unsigned semisync_wanted_replicas = 1;
    unsigned applier_workers = 0;
    /// The global variables that bear on replication, under the server's own names.
    std::map<std::string, std::string, std::less<>> variables;

    std::vector<BinlogFile> binlogs; ///< Oldest first.
};

enum class ThreadState { Running, Connecting, Stopped, Error };

struct ThreadError {
    unsigned code = 0; ///< 0 if there is none.
    std::string message;
};

/// When one transaction was committed, as MySQL 8.0 and later log it.
struct DatedCommit {
    gtid::Gtid gtid;
    std::optional<WallTime> original;  ///< By the origin's clock.
    std::optional<WallTime> immediate; ///< By the direct source's clock.
};

struct Worker {
    std::string gtid; ///< What it is applying or failed on; empty if idle.
    ThreadError error;
    /// When what it is applying was committed, known from MySQL 8.0 on even without GTIDs.
    std::optional<WallTime> original_commit;
    std::optional<WallTime> immediate_commit;
    std::optional<WallTime> last_applied_commit; ///< The immediate commit of the last that it finished.
};

struct ChannelStatus {
    std::string name;
    std::string source_host;
    std::uint16_t source_port = 0;
    std::optional<gtid::Uuid> source_uuid; ///< Empty on MariaDB, and before the first connection.
    std::uint32_t source_server_id = 0;
    std::string source_user;

    ThreadState receiver = ThreadState::Stopped;
    ThreadState applier = ThreadState::Stopped;
    ThreadError receiver_error;
    ThreadError applier_error;
    std::string receiver_activity;
    std::string applier_activity;
    std::vector<Worker> workers;      ///< Empty without performance_schema.
    std::vector<DatedCommit> commits; ///< Those that its threads hold or last handled.

    /// Of the last transaction received: its commit by the source's clock, and its arrival by this server's.
    std::optional<WallTime> last_queued_commit;
    std::optional<WallTime> last_queued_arrival;

    std::optional<std::int64_t> seconds_behind_source;
    Duration configured_delay{};
    bool auto_position = false;
    bool assigns_gtids = false; ///< ASSIGN_GTIDS_TO_ANONYMOUS_TRANSACTIONS: no other server knows them.
    bool encrypted = false;
    std::string filters; ///< As in "Replicate_Do_DB=shop"; empty if everything is replicated.

    LogPosition received; ///< In the source's binlog.
    LogPosition applied;  ///< In the source's binlog.
    gtid::GtidSet retrieved;
    gtid::MariadbPosition mariadb_retrieved;
};

/// A replica or another binlog reader, as its source sees it. Host and port are only its own claim.
struct ListedReader {
    std::string host;
    std::uint16_t port = 0; ///< 0 for a reader that did not register as a replica.
    std::uint32_t server_id = 0;
    std::optional<gtid::Uuid> uuid;
    std::string user;
};

struct GroupMember {
    gtid::Uuid uuid;
    std::string host;
    std::uint16_t port = 0;
    std::string state; ///< ONLINE, RECOVERING, UNREACHABLE, ERROR or OFFLINE
    bool primary = false;
};

struct SemisyncSource {
    bool active = false; ///< False once it has fallen back to asynchronous.
    unsigned replicas = 0;
};

/// A part of the status that needs a privilege of its own.
enum class Privilege { ReplicaStatus, BinlogStatus, ReplicaList, PerformanceSchema, Process };

/// One poll.
struct ServerStatus {
    Instant sent;
    Instant received;
    WallTime server_time; ///< Its clock at some moment between the two.
    std::shared_ptr<const ServerSettings> settings;
    std::string transport;                           ///< As in "TLS 1.3, certificate verified".
    std::map<Privilege, std::string> missing_grants; ///< With the GRANT that supplies each.

    std::uint32_t server_id = 0;
    std::optional<gtid::Uuid> uuid; ///< Empty on MariaDB.
    bool read_only = false;
    bool super_read_only = false;

    gtid::GtidSet executed;
    gtid::GtidSet purged;
    gtid::GtidSet owned;                      ///< Being committed.
    gtid::MariadbPosition mariadb_logged;     ///< gtid_binlog_pos
    gtid::MariadbPosition mariadb_replicated; ///< gtid_slave_pos
    gtid::MariadbPosition mariadb_state;      ///< gtid_binlog_state
    LogPosition binlog_end;                   ///< Unknown while the binlog is stalled.
    /// For at least how long the lock that every commit needs has not been free.
    std::optional<Duration> binlog_stalled_for;
    /// Open transactions that will get no GTID. Read only while gtid_mode is ON_PERMISSIVE.
    std::optional<std::uint64_t> anonymous_transactions;

    std::vector<ChannelStatus> channels;
    std::vector<ListedReader> readers;
    std::vector<GroupMember> group;
    ChannelStatus group_replication_applier;       ///< Only its workers and commits are known.
    std::optional<SemisyncSource> semisync_source; ///< Empty unless enabled.
    bool semisync_replica = false;
};

} // namespace relaylens::replication
