#include "models/mysql/cells.h"
#include "models/recovery/drift/drift_search.h"
#include "models/recovery/literal.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace relaylens::recovery {
namespace {

constexpr std::uint64_t max_compared_rows = 100'000;
constexpr std::uint64_t max_compared_bytes = 32 << 20;

bool is_small(mysql::Connection& server, const SqlTable& table) {
    const auto sizes = writable_columns(table) | std::views::transform([&](std::size_t column) {
                           return fmt::format("COALESCE(LENGTH({}), 0)", table.columns[column].name);
                       });
    return server.query_value(
               fmt::format("SELECT COUNT(*) <= {0} AND COALESCE(SUM(size), 0) <= {1} FROM (SELECT "
                           "{2} AS size FROM {3} LIMIT {4}) AS sizes",
                           max_compared_rows, max_compared_bytes, fmt::join(sizes, " + "), table.name,
                           max_compared_rows + 1)) == "1";
}

/// The transactions that a later SELECT is sure to show. MySQL logs one before it commits it.
class Committed {
public:
    explicit Committed(mysql::Connection& source)
        : end_(mysql::binlog_end(source)),
          executed_(gtid::GtidSet::parse(source.dialect().gtids == replication::GtidKind::Uuid
                                             ? source.query_value("SELECT @@global.gtid_executed")
                                             : "")) {}

    bool contains(const binlog::Transaction& transaction) const {
        const auto* id = std::get_if<gtid::Gtid>(&transaction.gtid.id);
        return id ? executed_.contains(*id)
                  : mysql::LogPosition{transaction.file, transaction.position} < end_;
    }

private:
    mysql::LogPosition end_;
    gtid::GtidSet executed_;
};

/// Of rows that have the very same values.
struct Copies {
    SqlRow row;
    std::int64_t on_replica = 0;
    std::int64_t on_source = 0;
    bool doubtful = false; ///< Changed while the source was being read.
};

} // namespace

std::vector<RowRepair> keyless_drift(const DriftSearch& search, std::span<const BlockedChange> changes) {
    const SqlTable& table = *search.table;
    const Columns columns = writable_columns(table);
    const Committed committed(search.source);
    const bool whole = is_small(search.replica, table) && is_small(search.source, table);

    std::map<std::string, Copies> tally;
    std::string scope = whole ? "TRUE" : "FALSE";
    for (const auto& change : changes) {
        if (!whole && has_values(change.before, columns) &&
            tally.try_emplace(identity_of(change.before, columns), change.before).second)
            scope += " OR " + exact_condition(table, change.before);
    }
    const auto copies_of = [&](const SqlRow& row) -> Copies* {
        const auto identity = identity_of(row, columns);
        return whole || tally.contains(identity) ? &tally.try_emplace(identity, row).first->second : nullptr;
    };
    for (const auto& [server, count] :
         {std::pair(&search.replica, &Copies::on_replica), std::pair(&search.source, &Copies::on_source)}) {
        const auto found = select_rows(*server, table, {&scope, 1});
        for (const SqlRow& row : found.at(0)) {
            if (Copies* copies = copies_of(row))
                ++(copies->*count);
        }
    }

    UnappliedRowReader reader(search.unapplied, *table.table, search.origins);
    const auto roll_back = [&](const binlog::Transaction& transaction, const binlog::Row& row) {
        require_unapplied(search, transaction);
        const SqlRow before = logged_row(table, row.before);
        SqlRow after = logged_row(table, row.after);
        for (std::size_t column = 0; column < std::min(before.size(), after.size()); ++column) {
            if (row.after[column].absent())
                after[column] = before[column];
        }
        for (const auto& [image, step] : {std::pair(&before, 1), std::pair(&std::as_const(after), -1)}) {
            if (!image->empty() && !has_values(*image, columns))
                throw_partial_image();
            Copies* copies = image->empty() ? nullptr : copies_of(*image);
            if (!copies)
                continue;
            copies->on_source += step;
            copies->doubtful |= !committed.contains(transaction);
            if (copies->on_source == 0 && copies->on_replica == 0 && !copies->doubtful && whole)
                tally.erase(identity_of(*image, columns));
        }
        return true;
    };
    reader.read(mysql::binlog_end(search.source), roll_back, search.stop);
    reader.require_no_cascade({.deletes = true, .updates = true});

    std::vector<RowRepair> repairs;
    for (const Copies& copies : tally | std::views::values) {
        if (copies.doubtful)
            continue;
        if (copies.on_source < 0)
            throw Inexact("the source's rows do not agree with its binlog");
        require_few(repairs.size() + std::abs(copies.on_replica - copies.on_source));
        for (auto count = copies.on_replica; count > copies.on_source; --count)
            repairs.push_back({.table = search.table, .present = copies.row, .copies = copies.on_replica});
        for (auto count = copies.on_replica; count < copies.on_source; ++count)
            repairs.push_back({.table = search.table, .wanted = copies.row, .copies = copies.on_replica});
    }
    // What is deleted may hold the value of a unique key.
    std::ranges::stable_partition(repairs, [](const RowRepair& repair) { return repair.wanted.empty(); });
    return repairs;
}

} // namespace relaylens::recovery
