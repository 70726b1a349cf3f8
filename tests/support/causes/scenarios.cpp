#include "tests/support/causes/scenarios.h"

#include <fmt/format.h>

#include <array>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
using demo::Flavour;
using fmt::format;
using Act = std::function<Truth()>;

constexpr std::string_view primary_key = "PRIMARY KEY (id)";

std::string kill(const std::string& connection) {
    return "'KILL " + connection + '\'';
}

Act commit_to_slow_replica(Stage& stage, const std::string& table, const std::string& sql) {
    return [=, &stage] {
        stage.slow_down_replica();
        return Truth{{stage.commit(sql)}, table};
    };
}

Act large_insert(Stage& stage, std::string_view keys, unsigned rows) {
    const auto table = stage.create_table(keys, 0);
    return commit_to_slow_replica(stage, table, format("INSERT INTO {} {}", table, Stage::select_rows(rows)));
}

Act large_update(Stage& stage, std::string_view keys, unsigned rows) {
    const auto table = stage.create_table(keys, rows);
    return commit_to_slow_replica(stage, table, format("UPDATE {} SET n = id, pad = REVERSE(pad)", table));
}

Act large_transaction(Stage& stage, unsigned round) {
    constexpr auto keys = "PRIMARY KEY (id), KEY (pad)";
    return round % 2 == 0 ? large_insert(stage, keys, 250'000 + 25'000 * round)
                          : large_update(stage, keys, 100'000 + 10'000 * round);
}

Act large_insert_without_key(Stage& stage, unsigned round) {
    return large_insert(stage, "KEY (pad)", 250'000 + 20'000 * round);
}

Act large_update_by_unique_key(Stage& stage, unsigned round) {
    return large_update(stage, "UNIQUE KEY (id), KEY (pad)", 100'000 + 10'000 * round);
}

Act large_beside_others_locks(Stage& stage, unsigned round) {
    const auto other = stage.create_table(primary_key, 10);
    return [=, &stage, act = large_transaction(stage, round)] {
        stage.hold(format("BEGIN; UPDATE {} SET n = 1", other));
        stage.hold_blocked(format("BEGIN; UPDATE {} SET n = 2", other));
        return act();
    };
}

Act ddl(Stage& stage, unsigned round) {
    const auto table = stage.create_table(primary_key, 120'000 + 20'000 * round);
    constexpr std::array changes{"MODIFY n BIGINT", "MODIFY pad VARCHAR(80)", "ADD extra INT"};
    return commit_to_slow_replica(
        stage, table,
        format("ALTER TABLE {} {}, ADD KEY (pad), ADD KEY (n, pad), ALGORITHM = COPY", table,
               changes.at(round % changes.size())));
}

Act no_primary_key(Stage& stage, unsigned round) {
    const auto rows = 30'000 + 3'000 * round;
    const auto table = stage.create_table("", rows);
    // MySQL 8.0 and later scan once for each event, and the others once for each row.
    const auto changed = is_mysql_8_or_later(stage.flavour()) ? 15'000 : 300;
    return commit_to_slow_replica(
        stage, table,
        format("{} WHERE id > {}",
               round % 2 == 0 ? format("UPDATE {} SET n = 1", table) : "DELETE FROM " + table,
               rows - changed));
}

Act many_small_without_key(Stage& stage, unsigned round) {
    const auto rows = 30'000 + 3'000 * round;
    const auto table = stage.create_table("", rows);
    return [=, &stage] {
        // An index that only the source has makes them cheap there.
        stage.source().query(format("SET sql_log_bin = 0; ALTER TABLE {} ADD KEY (id)", table));
        stage.slow_down_replica();
        Truth truth{.table = table};
        for (unsigned row = 0; row < 300; ++row)
            truth.transactions.push_back(
                stage.commit(format("UPDATE {} SET n = 1 WHERE id = {}", table, rows - row)));
        return truth;
    };
}

/// `sql` on the source waits, on the replica, for the connection that runs `locking`.
Act behind_lock(Stage& stage, const std::string& table, const std::string& locking, const std::string& sql) {
    return [=, &stage] {
        const auto holder = stage.hold(locking);
        return Truth{{stage.commit(sql)}, table, kill(holder)};
    };
}

Act row_lock(Stage& stage, unsigned round) {
    const auto table = stage.create_table(primary_key, 100 + 1000 * round);
    const std::array locking{format("BEGIN; SELECT * FROM {} WHERE id = 7 FOR UPDATE", table),
                             format("BEGIN; SELECT SUM(n) FROM {} LOCK IN SHARE MODE", table),
                             format("BEGIN; DELETE FROM {} WHERE id < 50", table)};
    return behind_lock(stage, table, locking.at(round % locking.size()),
                       format("UPDATE {} SET n = 1 WHERE id = 7", table));
}

Act uncommitted_insert(Stage& stage, unsigned round) {
    const auto table = stage.create_table(primary_key, 10 + 500 * round);
    const auto insert = format("INSERT INTO {} VALUES (-1, 0, '')", table);
    return behind_lock(stage, table, "BEGIN; " + insert, insert);
}

Act lock_chain(Stage& stage, unsigned round) {
    const auto table = stage.create_table(primary_key, 100 + 1000 * round);
    return [=, &stage] {
        const auto change = [&](unsigned id) {
            return format("UPDATE {} SET n = n + 1 WHERE id = {}", table, id);
        };
        const auto root = stage.hold("BEGIN; " + change(1));
        const auto last = 2 + round % 2;
        for (unsigned id = 2; id <= last; ++id)
            stage.hold_blocked(format("BEGIN; {}; {}", change(id), change(id - 1)));
        return Truth{{stage.commit(change(last))}, table, kill(root)};
    };
}

Act large_behind_lock(Stage& stage, unsigned round) {
    const auto table = stage.create_table(primary_key, 15'000 + 2'000 * round);
    return behind_lock(stage, table, format("BEGIN; SELECT * FROM {} WHERE id = 12000 FOR UPDATE", table),
                       format("UPDATE {} SET n = 1", table));
}

Act keyless_behind_lock(Stage& stage, unsigned round) {
    const auto table = stage.create_table("", 5'000 + 500 * round);
    return behind_lock(stage, table, format("BEGIN; SELECT * FROM {} LIMIT 1 FOR UPDATE", table),
                       format("UPDATE {} SET n = 1 WHERE id <= 200", table));
}

/// MySQL 5.7 and MariaDB show metadata locks only if told to, which here they are in every other round.
Act with_metadata_locks(Stage& stage, unsigned round, const Act& act) {
    const bool visible = is_mysql_8_or_later(stage.flavour()) || round % 2 == 0;
    stage.replica().query(
        format("SET sql_log_bin = 0; UPDATE performance_schema.setup_instruments SET enabled = '{}' "
               "WHERE name = 'wait/lock/metadata/sql/mdl'",
               visible ? "YES" : "NO"));
    return [=] {
        auto truth = act();
        truth.kill_is_visible = visible;
        return truth;
    };
}

Act ddl_behind_reader(Stage& stage, unsigned round) {
    const auto table = stage.create_table(primary_key, 100 + 1000 * round);
    return with_metadata_locks(stage, round,
                               behind_lock(stage, table, format("BEGIN; SELECT COUNT(*) FROM {}", table),
                                           format("ALTER TABLE {} ADD extra INT", table)));
}

Act queued_behind_local_ddl(Stage& stage, unsigned round) {
    const auto table = stage.create_table(primary_key, 100 + 1000 * round);
    return with_metadata_locks(stage, round, [=, &stage] {
        const auto reader = stage.hold(format("BEGIN; SELECT COUNT(*) FROM {}", table));
        stage.hold_blocked(format("ALTER TABLE {} ADD KEY (n)", table));
        return Truth{{stage.commit(format("DELETE FROM {} WHERE id = 1", table))}, table, kill(reader)};
    });
}

Act backup_lock(Stage& stage, unsigned round) {
    return with_metadata_locks(
        stage, round, [&stage] { return Truth{.kill = kill(stage.hold("FLUSH TABLES WITH READ LOCK"))}; });
}

std::string create_log_table(Stage& stage) {
    auto table = stage.create_table(primary_key, 0);
    stage.source().query(format("ALTER TABLE {} MODIFY id INT AUTO_INCREMENT", table));
    return table;
}

std::string insert_rows(const std::string& table, unsigned rows) {
    std::string sql = format("INSERT INTO {} (pad) VALUES ('a')", table);
    for (; rows > 1; --rows)
        sql += ", ('b')";
    return sql;
}

/// MySQL 5.7 and MariaDB apply so fast that a writer must spare its round trips to outrun them.
std::string flood(const Stage& stage, const std::string& table, unsigned rows) {
    std::string sql = insert_rows(table, rows);
    for (int more = is_mysql_8_or_later(stage.flavour()) ? 0 : 20; more > 0; --more)
        sql += "; " + insert_rows(table, rows);
    return sql;
}

Act write_burst(Stage& stage, unsigned round) {
    const auto table = create_log_table(stage);
    return [=, &stage] {
        stage.slow_down_replica();
        stage.keep_writing(flood(stage, table, 20 + 15 * round), 1);
        return Truth{.table = table};
    };
}

Act low_parallelism(Stage& stage, unsigned round) {
    const auto table = create_log_table(stage);
    const bool mariadb = stage.flavour() == Flavour::Mariadb;
    // Commits that wait for each other are logged as fit to be applied side by side.
    const auto gather_commits = [=, &stage](unsigned count) {
        stage.source().query(
            mariadb
                ? format("SET GLOBAL binlog_commit_wait_count = {}, binlog_commit_wait_usec = 2000", count)
                : format("SET GLOBAL binlog_group_commit_sync_no_delay_count = {}, "
                         "GLOBAL binlog_group_commit_sync_delay = {}",
                         count, count > 0 ? 2000 : 0));
    };
    const auto use_workers = [&stage](unsigned count) {
        if (is_mysql_8_or_later(stage.flavour()))
            stage.replica().query(format(
                "STOP REPLICA SQL_THREAD; SET GLOBAL replica_parallel_workers = {}; START REPLICA SQL_THREAD",
                count));
    };
    use_workers(1);
    return [=, &stage] {
        const auto writers = 6 + round;
        gather_commits(writers);
        stage.slow_down_replica();
        stage.keep_writing(flood(stage, table, 1 + 2 * round), writers);
        return Truth{.table = table, .cure = [=, &stage] {
                         gather_commits(0);
                         stage.wait_until_caught_up();
                         use_workers(4);
                     }};
    };
}

Act stalled_link(Stage& stage, unsigned round) {
    return [=, &stage] {
        round % 2 == 0 ? stage.link().stall() : stage.link().cut();
        return Truth();
    };
}

Act narrow_link(Stage& stage, unsigned round) {
    const auto table = create_log_table(stage);
    return [=, &stage] {
        stage.link().narrow();
        stage.keep_writing(insert_rows(table, 200 + 100 * round), 1, 10ms);
        return Truth();
    };
}

Act large_on_stalled_link(Stage& stage, unsigned round) {
    const auto table = stage.create_table(primary_key, 0);
    return [=, &stage] {
        stage.link().stall();
        stage.commit(format("INSERT INTO {} {}", table, Stage::select_rows(12'000 + 2'000 * round)));
        return Truth();
    };
}

Act upstream(Stage& stage, unsigned round) {
    return [act = row_lock(stage, round)] {
        const auto above = act();
        return Truth{.transactions = above.transactions, .table = above.table, .is_chained = true};
    };
}

Act stopped(Stage& stage, unsigned round) {
    return [=, &stage] {
        demo::stop_replica(stage.replica(), std::array{"SQL_THREAD", "IO_THREAD", ""}.at(round % 3));
        return Truth{.cure = [&stage] { demo::start_replica(stage.replica()); }};
    };
}

Act slow_small_statement(Stage& stage, unsigned round) {
    const auto table = stage.create_table(primary_key, 10 + 100 * round);
    return [=, &stage] {
        return Truth{{stage.commit(format("SET binlog_format = STATEMENT; UPDATE {} SET n = 1 + "
                                          "SLEEP(IF(@@global.server_id = 2, 7, 0)) WHERE id = 1",
                                          table))},
                     table};
    };
}

using enum replication::Cause;

constexpr auto all_scenarios = std::to_array<Scenario>({
    {"large_transaction", LargeTransaction, false, large_transaction},
    {"ddl", Ddl, false, ddl},
    {"no_primary_key", NoPrimaryKey, false, no_primary_key},
    {"row_lock", LockWait, false, row_lock},
    {"write_burst", WriteBurst, false, write_burst},
    {"low_parallelism", LowParallelism, false, low_parallelism},
    {"stalled_link", Network, false, stalled_link},
    {"upstream", Upstream, false, upstream},
    {"stopped", Stopped, false, stopped},
    {"large_insert_without_key", LargeTransaction, true, large_insert_without_key},
    {"large_update_by_unique_key", LargeTransaction, true, large_update_by_unique_key},
    {"large_beside_others_locks", LargeTransaction, true, large_beside_others_locks},
    {"many_small_without_key", NoPrimaryKey, true, many_small_without_key},
    {"uncommitted_insert", LockWait, true, uncommitted_insert},
    {"lock_chain", LockWait, true, lock_chain},
    {"large_behind_lock", LockWait, true, large_behind_lock},
    {"keyless_behind_lock", LockWait, true, keyless_behind_lock},
    {"ddl_behind_reader", LockWait, true, ddl_behind_reader},
    {"queued_behind_local_ddl", LockWait, true, queued_behind_local_ddl},
    {"backup_lock", LockWait, true, backup_lock},
    {"narrow_link", Network, true, narrow_link},
    {"large_on_stalled_link", Network, true, large_on_stalled_link},
    {"slow_small_statement", std::nullopt, true, slow_small_statement},
});

} // namespace

std::span<const Scenario> scenarios() {
    return all_scenarios;
}

} // namespace relaylens::test
