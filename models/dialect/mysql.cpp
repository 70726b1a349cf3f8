#include "models/dialect/dialects.h"

namespace relaylens::replication {

Dialect mysql_dialect(unsigned version) {
    // A GTID goes from owned to executed, so reading them in this order misses none.
    constexpr std::string_view progress =
        "SELECT @@global.gtid_owned owned, @@global.gtid_executed executed, @@global.gtid_purged purged, "
        "UNIX_TIMESTAMP(NOW(6)) now, @@global.server_id id, @@global.server_uuid uuid, "
        "@@global.read_only read_only, @@global.super_read_only super_read_only, "
        "@@global.binlog_format format, @@global.gtid_mode gtid_mode";
    return {
        .version = version,
        .gtids = GtidKind::Uuid,
        .roles = version >= 80000 ? RoleKind::Account : RoleKind::None,
        .has_server_uuid = true,
        .has_super_read_only = true,
        .has_set_persist = version >= 80011,
        .has_random_passwords = version >= 80018,
        .has_data_dictionary = version >= 80000,
        .has_ddl_digests = true,
        .has_binlog_by_default = version >= 80003,
        .has_commit_timestamps = version >= 80002,
        .has_tagged_gtids = version >= 80300,
        .has_expire_logs_seconds = version >= 80001,
        .has_applier_tables = true,
        .can_assign_gtids = version >= 80023,
        .commit_order_needs_binlog = version < 80019,
        .lists_partly_retrieved_gtids = version < 80000,
        .keeps_relay_log_while_applying = true,
        .has_group_member_roles = version >= 80002,
        .group_allows_checksums = version >= 80021,
        .queries = {.replica_status = version >= 80022 ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS",
                    .binlog_status = version >= 80200 ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS",
                    .replica_list = version >= 80022 ? "SHOW REPLICAS" : "SHOW SLAVE HOSTS",
                    .progress = progress,
                    .executed_gtids = "@@global.gtid_executed",
                    .is_account_locked = "SELECT account_locked = 'Y' FROM mysql.user",
                    .statement_timeout = "max_execution_time",
                    .timeout_units_per_second = 1000},
        .words = {.replica = version >= 80022 ? "REPLICA" : "SLAVE",
                  .change_source = version >= 80023 ? "REPLICATION SOURCE" : "MASTER",
                  .source_option = version >= 80023 ? "SOURCE_" : "MASTER_",
                  .auto_position = "AUTO_POSITION = 1",
                  .position_wait = version >= 80026 ? "SOURCE_POS_WAIT" : "MASTER_POS_WAIT",
                  .no_timeout = "0",
                  .skip_counter = version >= 80026 ? "sql_replica_skip_counter" : "sql_slave_skip_counter",
                  .workers_variable =
                      version >= 80026 ? "replica_parallel_workers" : "slave_parallel_workers",
                  .global_status_table = "performance_schema.global_status",
                  .replica_status_privilege = "REPLICATION CLIENT",
                  .replica_list_privilege = "REPLICATION SLAVE",
                  .start_replica_privilege = "REPLICATION_SLAVE_ADMIN"},
    };
}

} // namespace relaylens::replication
