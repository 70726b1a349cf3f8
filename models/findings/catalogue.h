#pragma once

#include "models/findings/diagnosis.h"
#include "models/topology/error_text.h"

// Every code, and what is known about a finding that has it. report/words/finding_words.cpp has the
// sentences. History stores these structs by their names and those of their fields, and enumerations by
// number: add, but never rename or change a default, here or in the types of their fields.
namespace relaylens::replication {
namespace fact {

using enum Severity;

struct CutOffReplica {
    std::string name;
    ServerText receiver_says;
};
struct ServerUnreachable {
    static constexpr Code code{"server-unreachable"};
    enum class How { Silent, LoginRefused, CannotBePolled };
    How how = How::Silent;
    std::string problem;
    std::size_t connected_replicas = 0;
    std::vector<CutOffReplica> cut_off;
};
struct SourceDown {
    static constexpr Code code{"source-down", Critical};
    std::string problem;
    std::vector<CutOffReplica> cut_off;
};
struct CommitsStalled {
    static constexpr Code code{"commits-stalled", Critical, Stops::Server};
    std::optional<Duration> waited; ///< Empty if its replication status does not answer either.
};
struct RelayLogFull {
    static constexpr Code code{"relay-log-full", Critical};
};
struct MissingGrant {
    static constexpr Code code{"missing-grant"};
    std::string account;
};
struct MonitorFailed {
    static constexpr Code code{"monitor-failed"};
    std::string task;
    ServerText error;
};

struct ReceiverStopped {
    static constexpr Code code{"receiver-stopped", Critical, Stops::Receiver};
};
struct ReceiverError {
    static constexpr Code code{"receiver-error", Critical, Stops::Receiver};
    ReceiverFault kind = ReceiverFault::Other;
    ThreadFault fault;
    std::string source;
    std::string source_address;
    std::string user;
};
struct ReceiverStalled {
    static constexpr Code code{"receiver-stalled", Critical, Stops::Receiver};
    std::string source;
    Duration silent_for{};
    LogPosition received;
    LogPosition source_end;
};
struct ApplierStopped {
    static constexpr Code code{"applier-stopped", Critical, Stops::Applier};
};
struct ApplierError {
    static constexpr Code code{"applier-error", Critical, Stops::Applier};
    ThreadFault fault;
    std::string table;
    std::string index;
};
struct BinlogsPurged {
    static constexpr Code code{"binlogs-purged", Critical, Stops::Server};
    std::string source;
    std::uint64_t transactions = 0; ///< 0 if they cannot be counted.
    std::optional<ThreadFault> refusal;
    std::string needed_file; ///< Empty unless that is gone.
    std::string oldest_file;
};
struct BinlogsExpiring {
    static constexpr Code code{"binlogs-expiring"};
    std::string source;
    Duration left{};
    Duration retention{};
};
struct ReplicaLagging {
    static constexpr Code code{"replica-lagging"};
    Lag lag;
    std::optional<std::uint64_t> not_applied;
    std::optional<std::uint64_t> not_received;
    Duration delay{};
    ServerText applier_says;
    std::shared_ptr<const Diagnosis> diagnosis; ///< May be null.
};

struct ErrantTransactions {
    static constexpr Code code{"errant-transactions"};
    std::uint64_t count = 0; ///< 0 if only the last of each domain is known.
    bool growing = false;
    bool in_ring = false;
    bool writable = false;
};
struct Loss {
    std::string replica;
    std::uint64_t count = 0; ///< 0 if they cannot be counted.
    bool reused = false;     ///< The source has given those GTIDs out again.
};
struct SourceLostTransactions {
    static constexpr Code code{"source-lost-transactions", Critical};
    std::string source;
    std::vector<Loss> losses; ///< The first is that of the finding's server.
    ThreadFault refusal;      ///< If there are no `losses`, only this tells.
};
struct GtidGap {
    static constexpr Code code{"gtid-gap", Warning, Stops::Server};
    std::string source;
    std::uint64_t count = 0;
};

/// Either the other server is known, or only a receiver's error.
struct Namesake {
    std::string other;
    std::string value;
    ThreadFault refusal;
};
struct DuplicateServerId {
    static constexpr Code code{"duplicate-server-id", Critical, Stops::Server};
    Namesake namesake;
};
struct DuplicateServerUuid {
    static constexpr Code code{"duplicate-server-uuid", Critical};
    Namesake namesake;
};
struct MultipleWriters {
    static constexpr Code code{"multiple-writers"};
    std::vector<std::string> others;
};
struct SemisyncDegraded {
    static constexpr Code code{"semisync-degraded"};
    bool fallen_back = false;
    unsigned wanted = 0;
    unsigned replicas = 0;
};

struct GroupMemberOffline {
    static constexpr Code code{"group-member-offline"};
    std::string state; ///< Empty if its row has vanished.
    std::string problem;
    /// Set instead, on a member that is online, if it can only be counted that one has left.
    std::size_t members = 0;
    std::size_t configured_members = 0;
};
struct MemberState {
    std::string address;
    std::string state;
};
struct GroupNoQuorum {
    static constexpr Code code{"group-no-quorum", Critical};
    std::size_t reachable = 0;
    std::vector<MemberState> members;
};

/// A line of the advice checklist, under one of the codes below.
struct UnmetSetting {
    std::string summary;
    std::string why;
};
/// All that a history of format 1 or 2 holds, under any code.
struct Sentences {
    std::string summary;
    std::vector<ServerText> evidence;
};

} // namespace fact

using Fact =
    std::variant<fact::Sentences, fact::UnmetSetting, fact::ServerUnreachable, fact::SourceDown,
                 fact::CommitsStalled, fact::RelayLogFull, fact::MissingGrant, fact::MonitorFailed,
                 fact::ReceiverStopped, fact::ReceiverError, fact::ReceiverStalled, fact::ApplierStopped,
                 fact::ApplierError, fact::BinlogsPurged, fact::BinlogsExpiring, fact::ReplicaLagging,
                 fact::ErrantTransactions, fact::SourceLostTransactions, fact::GtidGap,
                 fact::DuplicateServerId, fact::DuplicateServerUuid, fact::MultipleWriters,
                 fact::SemisyncDegraded, fact::GroupMemberOffline, fact::GroupNoQuorum>;

/// Those of advice and of checklists, which also use some of the above.
namespace code {

inline constexpr Code log_bin{"log-bin"};
inline constexpr Code log_replica_updates{"log-replica-updates"};
inline constexpr Code binlog_format{"binlog-format"};
inline constexpr Code binlog_format_mismatch{"binlog-format-mismatch"};
inline constexpr Code binlog_row_image{"binlog-row-image"};
inline constexpr Code binlog_row_metadata{"binlog-row-metadata"};
inline constexpr Code binlog_row_value_options{"binlog-row-value-options"};
inline constexpr Code binlog_retention{"binlog-retention"};
inline constexpr Code binlog_checksum{"binlog-checksum"};
inline constexpr Code not_durable{"not-durable"};
inline constexpr Code gtid_mode{"gtid-mode"};
inline constexpr Code gtid_consistency{"gtid-consistency"};
inline constexpr Code writable_replica{"writable-replica"};
inline constexpr Code read_only_source{"read-only-source"};
inline constexpr Code auto_position{"auto-position"};
inline constexpr Code replication_filters{"replication-filters"};
inline constexpr Code errors_skipped{"errors-skipped"};
inline constexpr Code replica_older_than_source{"replica-older-than-source"};
inline constexpr Code single_threaded_applier{"single-threaded-applier"};
inline constexpr Code replication_unencrypted{"replication-unencrypted"};
inline constexpr Code clock_skew{"clock-skew"};
inline constexpr Code server_id{"server-id"};
inline constexpr Code tls{"tls"};
inline constexpr Code cdc_grants{"cdc-grants"};
inline constexpr Code gtid_next_step{"gtid-next-step"};
inline constexpr Code failover_candidate{"failover-candidate"};
inline constexpr Code failover_loss{"failover-loss"};
inline constexpr Code failover_siblings{"failover-siblings"};
inline constexpr Code assigned_gtids{"assigned-gtids"};
inline constexpr Code check_failed{"check-failed"};

} // namespace code

struct FindingDetails {
    std::string subject; ///< "db3", or "db3 (channel east)"
    Fact fact;
    Repair repair;
};

/// For a name that was stored. One that no finding of this version has is kept all the same.
Code code_named(std::string_view name);

Finding finding_on(const Server& server, const Channel* channel, Code code, Fact fact, RepairSteps repair);

template <typename AFact>
Finding finding_on(const Server& server, AFact fact, RepairSteps repair = {}) {
    return finding_on(server, nullptr, AFact::code, std::move(fact), std::move(repair));
}
template <typename AFact>
Finding finding_on(const Server& server, const Channel& channel, AFact fact, RepairSteps repair = {}) {
    return finding_on(server, &channel, AFact::code, std::move(fact), std::move(repair));
}

/// `replica-lagging`, with the channel's figures and its diagnosis.
Finding lagging_finding(const Server& replica, const Channel& channel);
/// That of a `replica-lagging`; null for any other.
const Diagnosis* diagnosis_in(const Finding& finding);

} // namespace relaylens::replication
