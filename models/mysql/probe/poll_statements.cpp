#include "models/mysql/probe/poll_statements.h"

#include "models/base/sql_quoting.h"

#include <fmt/format.h>

#include <utility>

namespace relaylens::mysql {
namespace {

using replication::Privilege;

// SHOW leaves out a variable that the server lacks, where SELECT would fail.
constexpr auto variables =
    "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('version', 'hostname', 'port', 'datadir', 'log_bin', "
    "'log_slave_updates', 'log_replica_updates', 'binlog_row_image', 'binlog_expire_logs_seconds', "
    "'binlog_expire_logs_auto_purge', 'expire_logs_days', 'performance_schema', 'replica_parallel_workers', "
    "'slave_parallel_workers', 'group_replication_group_name', 'group_replication_single_primary_mode', "
    "'binlog_row_metadata', 'binlog_row_value_options', 'binlog_checksum', 'binlog_transaction_compression', "
    "'log_bin_compress', 'enforce_gtid_consistency', 'gtid_domain_id', 'gtid_strict_mode', 'sync_binlog', "
    "'innodb_flush_log_at_trx_commit', 'replica_skip_errors', 'slave_skip_errors', 'replica_exec_mode', "
    "'slave_exec_mode', 'replica_parallel_type', 'slave_parallel_type', 'replica_preserve_commit_order', "
    "'slave_preserve_commit_order', 'slave_parallel_threads', 'slave_parallel_mode', 'replica_net_timeout', "
    "'slave_net_timeout', 'relay_log_recovery', 'have_ssl', 'ssl_cert', 'tls_version', 'max_allowed_packet', "
    "'sql_mode', 'character_set_server', 'collation_server', 'lower_case_table_names', 'time_zone', "
    "'innodb_buffer_pool_size', 'group_replication_group_seeds', 'group_replication_local_address') "
    "OR Variable_name LIKE 'rpl_semi_sync%'";

constexpr auto dump_threads_with_uuid =
    "SELECT processlist_user user, processlist_host host, "
    "(SELECT variable_value FROM performance_schema.user_variables_by_thread v WHERE v.thread_id = "
    "t.thread_id "
    "AND variable_name IN ('slave_uuid', 'replica_uuid') LIMIT 1) uuid "
    "FROM performance_schema.threads t WHERE processlist_command LIKE 'Binlog Dump%' AND NOT EXISTS "
    "(SELECT 1 FROM performance_schema.session_connect_attrs a WHERE a.processlist_id = t.processlist_id "
    "AND attr_name = 'program_name' AND attr_value = 'relaylens')";

std::string commit_columns(std::string_view transaction) {
    return fmt::format("{0}_transaction, UNIX_TIMESTAMP({0}_transaction_original_commit_timestamp), "
                       "UNIX_TIMESTAMP({0}_transaction_immediate_commit_timestamp)",
                       transaction);
}

PollStatement applier_statement(const std::string& columns, std::string_view table,
                                decltype(read_commits)* read) {
    return {fmt::format("SELECT channel_name, {} FROM performance_schema.replication_{}", columns, table),
            read, Privilege::PerformanceSchema};
}

PollStatement workers(bool stamps_commits) {
    const auto transactions = stamps_commits
                                  ? commit_columns("applying") + ", " + commit_columns("last_applied")
                                  : "last_seen_transaction";
    return applier_statement("last_error_number, last_error_message, " + transactions,
                             "applier_status_by_worker", read_workers);
}

PollStatement group_members(bool has_roles) {
    return {fmt::format("SELECT member_id, member_host, member_port, member_state, {} is_primary "
                        "FROM performance_schema.replication_group_members",
                        has_roles
                            ? "member_role = 'PRIMARY'"
                            : "member_state = 'ONLINE' AND (SELECT variable_value IN ('', member_id) FROM "
                              "performance_schema.global_status WHERE variable_name = "
                              "'group_replication_primary_member')"),
            read_group_members, Privilege::PerformanceSchema};
}

PollStatement dump_threads(const Answers& known) {
    static const auto plain =
        std::make_shared<const PollStatement>("SHOW PROCESSLIST", read_process_list, Privilege::Process);
    if (!known.settings->dialect.has_applier_tables || !known.performance_schema)
        return *plain;
    return {dump_threads_with_uuid, read_dump_threads, Privilege::PerformanceSchema, plain};
}

} // namespace

std::vector<PollStatement> opening_statements() {
    return {{"SELECT CURRENT_USER(), UNIX_TIMESTAMP(NOW(6)), USER() login", read_account},
            {"SHOW GLOBAL STATUS LIKE 'Uptime'", read_uptime},
            {variables, read_variables},
            // The process list hides others' threads without saying so; this table says so.
            {"SELECT COUNT(*) FROM information_schema.innodb_cmp", nullptr, Privilege::Process}};
}

std::vector<PollStatement> poll_statements(const Answers& known, PollExtras extras) {
    const auto& settings = *known.settings;
    const auto& dialect = settings.dialect;
    const bool appliers =
        known.performance_schema && dialect.has_applier_tables && (extras.appliers || settings.group_name);
    const bool stamps_commits = dialect.has_commit_timestamps;
    std::vector<PollStatement> statements{
        {std::string(dialect.queries.replica_status), read_channels, Privilege::ReplicaStatus}};
    // Read before and after the progress, the workers' transactions enclose the oldest that it lacks.
    if (appliers && stamps_commits)
        statements.push_back(
            applier_statement(commit_columns("last_applied"), "applier_status_by_worker", read_commits));
    // Once none is open, every GTID that the progress lacks is logged after the last anonymous transaction.
    if (settings.gtid_mode == "ON_PERMISSIVE")
        statements.push_back(
            {"SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'", read_anonymous_transactions});
    statements.push_back({std::string(dialect.queries.progress), read_progress});
    if (appliers)
        statements.push_back(workers(stamps_commits));
    if (appliers && dialect.can_assign_gtids)
        statements.push_back(applier_statement("assign_gtids_to_anonymous_transactions_type",
                                               "applier_configuration", read_assigning_channels));
    if (appliers && stamps_commits)
        statements.push_back(applier_statement(
            commit_columns("last_queued") + ", UNIX_TIMESTAMP(last_queued_transaction_end_queue_timestamp)",
            "connection_status", read_last_queued));
    if (settings.log_bin) {
        if (extras.binlog_end)
            statements.push_back(
                {std::string(dialect.queries.binlog_status), read_binlog_end, Privilege::BinlogStatus});
        statements.push_back(
            {std::string(dialect.queries.replica_list), read_replica_list, Privilege::ReplicaList});
    }
    if (settings.group_name)
        statements.push_back(group_members(dialect.has_group_member_roles));
    if (!known.semisync_word.empty()) {
        // Asked after the status, so that switching it off is never taken for a fallback.
        statements.push_back({"SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync%'", read_semisync_status});
        statements.push_back({fmt::format("SELECT @@global.rpl_semi_sync_{}_enabled", known.semisync_word),
                              read_semisync_enabled});
    }
    if (extras.settings) {
        statements.push_back({variables, read_variables});
        if (settings.log_bin)
            statements.push_back(dump_threads(known));
    }
    if (extras.binlog_list && settings.log_bin)
        statements.push_back({"SHOW BINARY LOGS", read_binlog_list, Privilege::BinlogStatus});
    return statements;
}

std::string grant_for(Privilege privilege, const ServerSettings& settings) {
    const auto& words = settings.dialect.words;
    const auto what = std::to_array<std::string_view>({words.replica_status_privilege, "REPLICATION CLIENT",
                                                       words.replica_list_privilege, "SELECT", "PROCESS"});
    return fmt::format("GRANT {} ON {}.* TO {};", what[std::to_underlying(privilege)],
                       privilege == Privilege::PerformanceSchema ? "performance_schema" : "*",
                       sql_account(settings.account));
}

} // namespace relaylens::mysql
