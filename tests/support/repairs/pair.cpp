#include "tests/support/repairs/pair.h"

#include "app/demo/replication.h"
#include "models/mysql/cells.h"
#include "models/platform/io/files.h"
#include "tests/support/wait_until.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace relaylens::test {
namespace {

std::string status_cell(const mysql::Result& status, std::string_view name, std::string_view older) {
    const auto& row = status.rows.at(0);
    return status.cell(row, name).value_or(status.cell(row, older).value_or(""));
}

} // namespace

std::vector<Positioning> positionings_of(demo::Flavour flavour) {
    std::vector all{Positioning::Gtids, Positioning::FilePositions};
    if (is_mysql_8_or_later(flavour))
        all.push_back(Positioning::AssignedGtids);
    return all;
}

Pair::Pair(demo::Flavour flavour, Positioning positioning)
    : positioning_(positioning),
      servers_(
          sandbox_.start_all({{.flavour = flavour, .gtids = positioning == Positioning::Gtids},
                              {.flavour = flavour, .gtids = positioning != Positioning::FilePositions}})),
      source_(source_server().connect()), replica_(replica_server().connect()) {
    for (auto* session : {source_.get(), replica_.get()})
        session->query("SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES'");
    replica_->query("SET sql_log_bin = 0");
    if (positioning == Positioning::AssignedGtids)
        replica_->query("CHANGE REPLICATION SOURCE TO ASSIGN_GTIDS_TO_ANONYMOUS_TRANSACTIONS = LOCAL");
    demo::replicate(replica_server(), source_server(), {.by_position = positioning != Positioning::Gtids});
    replace_file(option_file("monitor"), demo::option_file_text(sandbox_.accounts().monitor));
    replace_file(option_file("root"), demo::option_file_text(sandbox_.accounts().root));
    reset();
}

std::string Pair::in_dialect(std::string statement) const {
    return demo::in_dialect(source_server().flavour(), std::move(statement));
}

std::string Pair::option_file(const std::string& user) const {
    return home_ / (user + ".cnf");
}

void Pair::reset(unsigned workers) {
    const std::string empty = "DROP DATABASE IF EXISTS s; CREATE DATABASE s CHARACTER SET utf8mb4; USE s;" +
                              in_dialect("RESET BINARY LOGS AND GTIDS");
    replica_->query(in_dialect("STOP REPLICA; RESET REPLICA"));
    source_->query(empty);
    drift(empty);
    if (mariadb())
        replica_->query(
            fmt::format("SET GLOBAL gtid_slave_pos = '', GLOBAL slave_parallel_threads = {}; CHANGE "
                        "MASTER TO MASTER_USE_GTID = {}",
                        workers > 1 ? workers : 0, positioning_ == Positioning::Gtids ? "slave_pos" : "no"));
    else if (is_mysql_8_or_later(source_server().flavour()))
        replica_->query(fmt::format("SET GLOBAL replica_parallel_workers = {}", workers));
    else
        replica_->query(fmt::format("SET GLOBAL slave_parallel_workers = {}", workers > 1 ? workers : 0));
    replica_->query(in_dialect("START REPLICA"));
}

void Pair::drift(const std::string& sql) {
    const auto protect = [this](bool on) {
        replica_->query(fmt::format("SET GLOBAL {}read_only = {:d}", mariadb() ? "" : "super_", on));
    };
    protect(false);
    try {
        replica_->query(sql);
    } catch (const mysql::ServerError&) {
        protect(true);
        throw;
    }
    protect(true);
}

void Pair::switch_applier(std::string_view verb) {
    replica_->query(in_dialect(fmt::format("{} REPLICA SQL_THREAD", verb)));
}

bool Pair::is_applying() {
    return status_cell(replica_->query(in_dialect("SHOW REPLICA STATUS")), "Replica_SQL_Running",
                       "Slave_SQL_Running") == "Yes";
}

unsigned Pair::settle() {
    // Parallel workers advance the position only now and then.
    const auto end = source_->query(in_dialect("SHOW BINARY LOG STATUS")).rows.at(0);
    // MariaDB's may stay in an older file, but its GTID position moves in either mode.
    const auto last_gtid = mariadb() ? source_->query_value("SELECT @@gtid_binlog_pos") : "";
    unsigned error = 0;
    const bool settled = wait_until([&] {
        const auto status = replica_->query(in_dialect("SHOW REPLICA STATUS"));
        error = mysql::number_in<unsigned>(status.cell(status.rows.at(0), "Last_SQL_Errno"));
        if (status_cell(status, "Replica_SQL_Running", "Slave_SQL_Running") == "No")
            return true;
        if (mariadb())
            return error == 0 && replica_->query_value("SELECT @@gtid_slave_pos") == last_gtid;
        return error == 0 && status_cell(status, "Exec_Source_Log_Pos", "Exec_Master_Log_Pos") == end.at(1) &&
               status_cell(status, "Relay_Source_Log_File", "Relay_Master_Log_File") == end.at(0);
    });
    if (!settled)
        throw Error("The replica has neither stopped nor caught up.");
    return error;
}

void Pair::create_account(const std::string& user, const std::vector<std::string>& grants) {
    const demo::Account account{user, demo::random_password()};
    auto sql = fmt::format("CREATE USER {} IDENTIFIED BY '{}'", user, account.password);
    for (const auto& grant : grants)
        sql += fmt::format("; GRANT {} TO {}", grant, user);
    source_->query(fmt::format("SET sql_log_bin = 0; {}; SET sql_log_bin = 1", sql));
    drift(sql);
    replace_file(option_file(user), demo::option_file_text(account));
}

nlohmann::json Pair::why(const std::string& user) const {
    const auto result = home_.run({"why", source_server().address(), replica_server().address(), "--format",
                                   "json", "--defaults-file", option_file(user)});
    const auto printed = nlohmann::json::parse(result.output, nullptr, false);
    if (printed.is_object()) {
        for (const auto& answer : printed.at("answers")) {
            if (answer.at("kind") == "stopped")
                return answer;
        }
    }
    throw Error(fmt::format("why has no answer about the applier: {}{}", result.output, result.errors));
}

ProcessResult Pair::run(const demo::Server& server, const std::string& script, bool force,
                        const std::string& user) const {
    auto client = server.client("mysql");
    client.arguments.front() = "--defaults-file=" + option_file(user);
    if (force)
        client.arguments.emplace_back("--force");
    client.input = script;
    return run_process(client);
}

Data Pair::data_of(mysql::Connection& server) {
    std::vector<std::string> names;
    std::string sql;
    for (const auto& row : server.query("SHOW TABLES FROM s").rows)
        sql += fmt::format("SELECT * FROM s.{};", names.emplace_back(*row.at(0)));
    Data data;
    for (std::size_t index = 0; auto& result : server.query_all(sql)) {
        std::ranges::sort(result.rows);
        data[names.at(index++)] = std::move(result.rows);
    }
    return data;
}

std::string Pair::settings_of(mysql::Connection& server) const {
    return fmt::format("read-only {}, binlog at {}",
                       server.query_value(mariadb() ? "SELECT @@read_only"
                                                    : "SELECT CONCAT(@@read_only, @@super_read_only)"),
                       server.query(in_dialect("SHOW BINARY LOG STATUS")).rows.at(0).at(1).value_or(""));
}

} // namespace relaylens::test
