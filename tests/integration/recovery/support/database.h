#pragma once

#include "app/demo/server.h"
#include "tests/integration/recovery/support/rows.h"

namespace relaylens::test::undo {

/// A session of root's on one server, and the rows that it has seen there in this trial.
class Database {
public:
    explicit Database(const demo::Server& server);

    mysql::Connection& connection() const { return *connection_; }
    /// Drops what the last trial made.
    void reset();
    /// The server's error, if it turns the statement down.
    std::optional<mysql::ServerError> attempt(const std::string& sql) const;

    /// Reads all rows anew. Two servers have two clocks, so a time that the server has set by itself is
    /// read as the `step` at which it first appeared.
    const Rows& read(const Schema& schema, unsigned step);
    const Rows& rows() const { return rows_; }
    bool has_held(RowId id, ColumnNumber column, const std::string& literal) const {
        return held_.contains({id, column, literal});
    }

private:
    std::unique_ptr<mysql::Connection> connection_;
    Rows rows_;
    std::map<std::string, unsigned> step_of_time_;
    std::set<std::tuple<RowId, ColumnNumber, std::string>> held_;
};

constexpr std::string_view session_settings =
    "SET NAMES utf8mb4, autocommit = 1, time_zone = '+00:00', foreign_key_checks = 1, "
    "explicit_defaults_for_timestamp = 1, "
    "sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'";

} // namespace relaylens::test::undo
