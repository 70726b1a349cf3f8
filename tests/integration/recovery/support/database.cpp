#include "tests/integration/recovery/support/database.h"

#include "models/base/sql_quoting.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace relaylens::test::undo {
namespace {

std::string select_literals(const Table& table) {
    const auto literal = [](const Column& column) {
        return column.role == Role::Dropped
                   ? "NULL"
                   : fmt::format(fmt::runtime(column.type.as_literal), sql_name(column.name));
    };
    return fmt::format("SELECT {} FROM {}", fmt::join(table.columns | std::views::transform(literal), ", "),
                       table.quoted_name());
}

} // namespace

Database::Database(const demo::Server& server) : connection_(server.connect()) {}

void Database::reset() {
    connection_->query("ROLLBACK; SET foreign_key_checks = 0");
    for (const auto* name : schema_names)
        connection_->query(fmt::format("DROP DATABASE IF EXISTS {}", name));
    connection_->query(session_settings);
    rows_.clear();
    step_of_time_.clear();
    held_.clear();
}

std::optional<mysql::ServerError> Database::attempt(const std::string& sql) const {
    constexpr unsigned syntax_error = 1064;
    try {
        connection_->query(sql);
        return std::nullopt;
    } catch (const mysql::ServerError& error) {
        if (error.connection_lost() || error.code() == syntax_error)
            throw Error(fmt::format("{}: {}", sql, error.what()));
        return error;
    }
}

const Rows& Database::read(const Schema& schema, unsigned step) {
    const auto results = connection_->query_all(
        fmt::to_string(fmt::join(schema.tables | std::views::transform(select_literals), "; ")));
    rows_.clear();
    for (TableNumber table = 0; table < results.size(); ++table) {
        for (const auto& cells : results[table].rows) {
            const RowId id{table, std::stoi(cells.front().value_or("-1"))};
            auto& row = rows_[id].emplace_back();
            for (const auto& [column, cell] : std::views::zip(schema.tables[table].columns, cells)) {
                auto literal = cell.value_or("NULL");
                if (column.role == Role::Clock)
                    literal = fmt::format("step {}", step_of_time_.try_emplace(literal, step).first->second);
                held_.emplace(id, row.size(), literal);
                row.push_back(literal);
            }
        }
    }
    for (auto& copies : std::views::values(rows_))
        std::ranges::sort(copies);
    return rows_;
}

} // namespace relaylens::test::undo
