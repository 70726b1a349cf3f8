#include "models/findings/causes/backlog.h"

#include <algorithm>
#include <ranges>

namespace relaylens::replication {
namespace {

/// Changing a row takes about as long as reading this many in a scan.
constexpr double scanned_per_changed = 20;
/// A scan of fewer rows is over before anyone notices.
constexpr double noticeable_scan = 200'000;
constexpr std::size_t max_tables_named = 5;

} // namespace

double TableWork::rows_scanned() const {
    if (!keyless)
        return 0;
    const bool whole_table = keyless->rows_per_search >= keyless->rows;
    // The estimate may be stale, but the table has at least the rows that are sought.
    const auto per_search = whole_table ? std::max(keyless->rows, sought_rows) : keyless->rows_per_search;
    return static_cast<double>(keyless->searches_per_event ? seeking_events : sought_rows) *
           static_cast<double>(per_search);
}

Workload::Workload(std::span<const LoggedTransaction> transactions) {
    std::map<std::string, TableWork> by_name;
    for (const auto& transaction : transactions) {
        for (const auto& work : transaction.tables) {
            rows += work.rows;
            if (const auto [sum, is_new] = by_name.try_emplace(work.name(), work); !is_new) {
                sum->second.rows += work.rows;
                sum->second.sought_rows += work.sought_rows;
                sum->second.seeking_events += work.seeking_events;
            }
        }
    }
    std::ranges::move(by_name | std::views::values, std::back_inserter(tables));
    std::ranges::stable_sort(tables, std::greater(), &TableWork::rows);
}

const TableWork* Workload::slowest_keyless() const {
    const auto slowest = std::ranges::max_element(tables, {}, &TableWork::rows_scanned);
    const auto enough = std::max(noticeable_scan, scanned_per_changed * static_cast<double>(rows));
    return slowest != tables.end() && slowest->rows_scanned() >= enough ? &*slowest : nullptr;
}

bool Workload::may_hide_keyless() const {
    return std::ranges::any_of(tables, &TableWork::keys_unknown);
}

std::vector<std::string> Workload::table_names() const {
    std::vector<std::string> names;
    for (const auto& work : tables | std::views::take(max_tables_named)) {
        // The everyday writes that run beside a flood of rows are no part of it.
        if (work.rows >= tables.front().rows / 20)
            names.push_back(work.name());
    }
    return names;
}

bool is_large(const LoggedTransaction& transaction) {
    return transaction.bytes >= many_bytes || Workload(transaction).rows >= many_rows;
}

double min_write_rate(std::span<const LoggedTransaction> transactions) {
    if (transactions.size() < 2)
        return 0;
    double bytes = 0;
    for (const auto& transaction : transactions.subspan(1))
        bytes += static_cast<double>(transaction.bytes);
    // Some servers stamp in whole seconds.
    const auto [first, last] = std::ranges::minmax_element(transactions, {}, &LoggedTransaction::time);
    return bytes / (to_seconds(last->time - first->time) + 1);
}

const LoggedTransaction& typical_of(std::span<const LoggedTransaction> transactions) {
    const Workload workload(transactions);
    return *std::ranges::find_if(transactions, [&](const LoggedTransaction& transaction) {
        return workload.tables.empty() ||
               std::ranges::contains(transaction.tables, workload.tables.front().name(), &TableWork::name);
    });
}

TransactionSketch sketch_of(const LoggedTransaction& transaction) {
    const Workload workload(transaction);
    return {.rows = workload.rows,
            .bytes = transaction.bytes,
            .rows_known = !transaction.read_in_part,
            .bytes_known = transaction.size_known,
            .ddl = transaction.ddl,
            .tables = workload.table_names(),
            .statement = {transaction.statement},
            .statement_time = transaction.statement_time};
}

} // namespace relaylens::replication
