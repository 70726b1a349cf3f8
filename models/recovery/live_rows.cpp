#include "models/recovery/live_rows.h"

#include "models/base/sql_quoting.h"
#include "models/binlog/table_definition.h"
#include "models/mysql/cells.h"

#include <fmt/format.h>

namespace relaylens::recovery {
namespace {

/// The server tries each row that it finds against the batch's keys in turn.
constexpr std::size_t max_batch_rows = 64;
constexpr std::size_t max_batch_bytes = 256 << 10;

} // namespace

LiveRows::LiveRows(mysql::Connection& connection, LaterWrites& writes)
    : connection_(connection), writes_(writes) {
    connection_.query("SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES'");
}

void LiveRows::add(std::size_t index, const SqlTable& table, const RowChange& undo) {
    Batch& batch = batches_[&table];
    // Without a key, each row would cost the server a scan of the table.
    if (table.key.empty() || batch.unreadable)
        return;
    const bool must_exist = !undo.before.empty();
    const auto values = must_exist ? rows_.values_test(table, undo) : "FALSE";
    const auto key = rows_.row_test(table, must_exist ? undo.before : undo.after);
    if (values.empty() || values.size() > max_batch_bytes)
        return;
    batch.questions.push_back({index, must_exist});
    fmt::format_to(std::back_inserter(batch.cases), " WHEN {0} THEN IF({1}, {2}, -{2})", key, values,
                   batch.questions.size());
    (batch.keys += batch.keys.empty() ? "" : " OR ") += key;
    if (batch.questions.size() == max_batch_rows || batch.cases.size() > max_batch_bytes)
        ask(table, batch);
}

std::string LiveRows::first_run_check(const SqlTable& table, const RowChange& undo) {
    const bool deletes = undo.after.empty();
    const auto test = rows_.row_test(table, deletes ? undo.before : undo.after);
    if (test.empty() || test.size() > max_batch_bytes)
        return {};
    const auto count = fmt::format("SELECT COUNT(*) FROM {} WHERE {}", table.name, test);
    const auto answer = try_query(count);
    const auto copies = answer ? mysql::number_in(answer->rows.at(0).at(0)) : 0;
    if (!answer || (deletes && copies < 2))
        return {};
    return fmt::format(
        "IF(({}) {} {}, NULL, {})", count, deletes ? ">=" : "<=", copies,
        sql_string(printable(table.table->full_name()) + " looks as if this script has been run"));
}

std::optional<mysql::Result> LiveRows::try_query(const std::string& sql) {
    try {
        return connection_.query(sql);
    } catch (const mysql::ServerError& error) {
        if (error.connection_lost())
            throw;
        return std::nullopt;
    }
}

void LiveRows::finish() {
    for (auto& [table, batch] : batches_) {
        if (!batch.questions.empty())
            ask(*table, batch);
    }
}

void LiveRows::ask(const SqlTable& table, Batch& batch) {
    const Batch asked = std::exchange(batch, {});
    // With stale statistics, as just after a load, the server would scan the table for each batch.
    const auto& definition = table.table->definition;
    const auto* index = definition && !definition->primary_key.empty() ? " FORCE INDEX (PRIMARY)" : "";
    const auto result = try_query(
        fmt::format("SELECT CASE{} END FROM {}{} WHERE {}", asked.cases, table.name, index, asked.keys));
    batch.unreadable = !result;
    if (!result)
        return;
    std::map<std::size_t, bool> found; ///< Whether it is as expected, by number.
    for (const auto& row : result->rows) {
        const int answer = mysql::number_in<int>(row.at(0));
        found[std::abs(answer)] = answer > 0;
    }
    for (std::size_t number = 1; const Question& question : asked.questions) {
        const auto row = found.find(number++);
        if (row == found.end() ? question.must_exist : !row->second)
            writes_.found_otherwise(question.index, row != found.end());
    }
}

} // namespace relaylens::recovery
