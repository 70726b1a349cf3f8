#pragma once

#include <string>
#include <string_view>

namespace relaylens::replication {

enum class GtidKind {
    Uuid,   ///< "uuid:7". A server knows the set of all that it has executed, if gtid_mode is ON.
    Domain, ///< "0-1-7". Always on, but a server knows only the last of each domain.
};

enum class RoleKind {
    None,
    Account, ///< A role is an account, and SHOW GRANTS takes it in USING.
    Name,    ///< A role has no host, and mysql.user marks it with is_role.
};

/// What we send, where servers differ.
struct DialectQueries {
    std::string_view replica_status;
    /// It does no work but to take the lock that every commit needs, so send it ahead of any other statement
    /// that takes that lock.
    std::string_view binlog_status;
    std::string_view replica_list;
    std::string_view progress;          ///< Its GTIDs, clock and role, in the columns of `read_progress`.
    std::string_view executed_gtids;    ///< An expression.
    std::string_view is_account_locked; ///< Lacks only its WHERE clause.
    std::string_view statement_timeout; ///< The session's variable.
    unsigned timeout_units_per_second = 1;
};

/// The words of the statements that we show to the user.
struct DialectWords {
    std::string_view replica;       ///< After START and STOP.
    std::string_view change_source; ///< Between CHANGE and TO.
    std::string_view source_option; ///< What each of that statement's options starts with.
    std::string_view auto_position; ///< The rest of the option that makes a channel position by GTID.
    std::string_view position_wait;
    std::string_view no_timeout; ///< As an argument of that function.
    std::string_view skip_counter;
    std::string_view workers_variable;
    std::string_view global_status_table;
    std::string_view replica_status_privilege;
    std::string_view replica_list_privilege;
    std::string_view start_replica_privilege;
};

/// What one version of one product can do, how it behaves, and how it is spoken to. Other code asks this, and
/// never which product a server is. dialects.cpp lists the products.
struct Dialect {
    std::string_view name;  ///< Histories store it.
    std::string_view label; ///< Shown ahead of the version, if that alone would mislead.
    unsigned version = 0;   ///< 80402. Only for comparing servers with each other.
    GtidKind gtids = GtidKind::Uuid;
    RoleKind roles = RoleKind::None;

    bool has_server_uuid = false;
    bool has_super_read_only = false;
    bool has_set_persist = false;
    bool has_random_passwords = false;
    bool has_data_dictionary = false;
    bool has_hash_unique_keys = false; ///< A long unique key is a hidden column, which the binlog has.
    bool has_ddl_digests = false;      ///< Statement digests tell when a table was last altered.

    bool has_binlog_by_default = false;
    bool has_commit_timestamps = false; ///< In the binlog, and in the appliers' tables.
    bool has_tagged_gtids = false;
    bool has_annotate_rows = false; ///< A dump has to ask for those events.
    bool has_expire_logs_seconds = false;
    bool expire_logs_days_is_alias = false; ///< Otherwise the server refuses to have both set.

    bool has_applier_tables = false;   ///< performance_schema tells of its channels' threads.
    bool has_connection_names = false; ///< START SLAVE 'name', in place of FOR CHANNEL 'name'.
    bool can_assign_gtids = false;     ///< To anonymous transactions.
    bool always_commits_in_order = false;
    bool commit_order_needs_binlog = false;
    bool lists_partly_retrieved_gtids = false;
    bool keeps_relay_log_while_applying = false; ///< Through a CHANGE REPLICATION SOURCE.
    bool replica_status_blocks_show = false;     ///< While it waits, so do SHOW VARIABLES and SHOW STATUS.

    bool has_group_member_roles = false;
    bool group_allows_checksums = false;

    DialectQueries queries;
    DialectWords words;
};

/// An expression that any server evaluates to the name of its dialect. The greeting is no guide, since a
/// proxy sends its own.
std::string dialect_name_sql();

/// `version` is as in @@version. If `name` is none that we know, the version's text decides.
Dialect dialect_for(std::string_view version, std::string_view name = {});

} // namespace relaylens::replication
