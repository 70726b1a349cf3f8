#include "models/mysql/binlog_files.h"

#include "models/base/sql_quoting.h"
#include "models/mysql/cells.h"

#include <fmt/format.h>
#include <mysqld_error.h>

#include <algorithm>

namespace relaylens::mysql {
namespace {

Result query_binlog_state(Connection& connection, std::string_view sql) {
    try {
        auto result = connection.query(sql, OnWarning::Ignore);
        if (result.rows.empty())
            throw_binlog_off(connection);
        return result;
    } catch (const ServerError& error) {
        if (error.code() == ER_NO_BINARY_LOGGING)
            throw_binlog_off(connection);
        if (error.access_denied())
            throw_missing_grant(connection, connection.query_value("SELECT CURRENT_USER()"),
                                "REPLICATION CLIENT", "list the binlogs");
        throw;
    }
}

} // namespace

std::vector<BinlogFile> binlogs_in(const Result& listed) {
    // The listed size counts this header of MySQL's, and positions do not.
    constexpr std::uint64_t encryption_header_size = 512;
    std::vector<BinlogFile> files;
    for (const auto& row : listed.rows) {
        const auto header_size = listed.cell(row, "Encrypted") == "Yes" ? encryption_header_size : 0;
        files.push_back({row.at(0).value_or(""), std::max(number_in(row.at(1)), header_size) - header_size});
    }
    return files;
}

std::vector<BinlogFile> list_binlogs(Connection& connection) {
    const auto sql = fmt::format("{};SHOW BINARY LOGS", connection.dialect().queries.binlog_status);
    return binlogs_in(query_binlog_state(connection, sql));
}

LogPosition binlog_end(Connection& connection) {
    const auto result = query_binlog_state(connection, connection.dialect().queries.binlog_status);
    return {result.rows[0].at(0).value_or(""), number_in(result.rows[0].at(1))};
}

std::uint64_t bytes_between(const std::vector<BinlogFile>& files, const LogPosition& from,
                            const LogPosition& to) {
    std::uint64_t bytes = 0;
    for (const auto& file : files) {
        const auto start = std::max(from, LogPosition{file.name, 0});
        const auto end = std::min(to, LogPosition{file.name, file.size});
        if (start < end)
            bytes += end.offset - start.offset;
    }
    return bytes;
}

void throw_binlog_off(const Connection& connection) {
    throw ServerError(ER_NO_BINARY_LOGGING,
                      fmt::format("{} writes no binlog: log_bin is off. Set log_bin and a server_id under "
                                  "[mysqld] in its my.cnf, remove any skip-log-bin, and restart it.",
                                  connection.address()));
}

void throw_missing_grant(const Connection& connection, std::string_view account, std::string_view privilege,
                         std::string_view purpose) {
    throw ServerError(ER_SPECIFIC_ACCESS_DENIED_ERROR,
                      fmt::format("{} may not {} of {}. An administrator can allow it with: "
                                  "GRANT {} ON *.* TO {};",
                                  account, purpose, connection.address(), privilege, sql_account(account)));
}

} // namespace relaylens::mysql
