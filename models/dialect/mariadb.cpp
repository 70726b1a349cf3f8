#include "models/dialect/dialects.h"

namespace relaylens::replication {

Dialect mariadb_dialect(unsigned version) {
    constexpr std::string_view progress =
        "SELECT @@global.gtid_slave_pos replicated, @@global.gtid_binlog_pos logged, "
        "@@global.gtid_binlog_state state, UNIX_TIMESTAMP(NOW(6)) now, @@global.server_id id, "
        "@@global.read_only read_only, @@global.binlog_format format";
    // Its option --version makes it claim to be some MySQL. It is then taken for a current release.
    const auto since = [&](unsigned first) { return version >= first || version < 100000; };
    return {
        .label = "MariaDB",
        .version = version,
        .gtids = GtidKind::Domain,
        .roles = RoleKind::Name,
        .has_hash_unique_keys = true,
        .has_annotate_rows = true,
        .has_expire_logs_seconds = since(100600),
        .expire_logs_days_is_alias = true,
        .has_connection_names = true,
        .always_commits_in_order = true,
        .replica_status_blocks_show = true,
        .queries =
            {.replica_status = "SHOW ALL SLAVES STATUS",
             .binlog_status = "SHOW MASTER STATUS",
             .replica_list = "SHOW SLAVE HOSTS",
             .progress = progress,
             .executed_gtids = "IF(@@log_bin, @@gtid_binlog_state, @@gtid_current_pos)",
             .is_account_locked =
                 since(100402)
                     ? "SELECT JSON_EXTRACT(priv, '$.account_locked') LIKE 'true' FROM mysql.global_priv"
                     : "SELECT 0 FROM mysql.user",
             .statement_timeout = "max_statement_time"},
        .words = {.replica = "SLAVE",
                  .change_source = "MASTER",
                  .source_option = "MASTER_",
                  .auto_position = "USE_GTID = slave_pos",
                  .position_wait = "MASTER_POS_WAIT",
                  .no_timeout = "-1",
                  .skip_counter = "sql_slave_skip_counter",
                  .workers_variable = "slave_parallel_threads",
                  .global_status_table = "information_schema.global_status",
                  .replica_status_privilege = since(100509) ? "SLAVE MONITOR" : "REPLICATION CLIENT",
                  .replica_list_privilege = since(100509) ? "REPLICATION MASTER ADMIN" : "REPLICATION SLAVE",
                  .start_replica_privilege = "REPLICATION SLAVE ADMIN"},
    };
}

} // namespace relaylens::replication
