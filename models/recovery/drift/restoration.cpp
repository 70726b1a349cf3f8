#include "models/recovery/drift/restoration.h"

#include "models/recovery/drift/drift_search.h"
#include "models/recovery/drift/side_effects.h"
#include "models/recovery/literal.h"
#include "models/schema/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace relaylens::recovery {
namespace {

bool has_same_columns(const binlog::TableDefinition& one, const binlog::TableDefinition& other) {
    return std::ranges::equal(one.columns, other.columns, [](const auto& left, const auto& right) {
        const auto traits = [](const binlog::ColumnDefinition& of) {
            return std::tie(of.name, of.data_type, of.is_unsigned, of.generated, of.charset, of.scale,
                            of.labels);
        };
        return traits(left) == traits(right);
    });
}

} // namespace

void require_unapplied(const DriftSearch& search, const binlog::Transaction& transaction) {
    if (!search.unapplied.is_applied(transaction))
        throw Inexact("without GTIDs or commit order, it is unknown whether its workers have applied "
                      "a later change to the table");
}

void throw_partial_image() {
    throw Inexact("the log has only a part of the row, as binlog_row_image was not FULL");
}

void require_few(std::size_t repairs) {
    if (repairs > DriftSearch::max_repairs)
        throw Inexact(fmt::format("more than {} differ", format_count(DriftSearch::max_repairs, "row")));
}

std::vector<RowRepair> plan_restoration(mysql::Connection& replica, const UnappliedLog& unapplied,
                                        std::shared_ptr<const binlog::Table> table,
                                        std::span<const BlockedChange> changes, const std::stop_token& stop) {
    if (!table->definition)
        throw Inexact(fmt::format("the source's definition of {} is unknown: {}",
                                  printable(table->full_name()), printable(table->definition_problem)));
    auto keys = schema::unique_keys(replica, *table) | std::views::values | std::ranges::to<std::vector>();
    const sql::TableName name{table->schema, table->name};
    const auto own = schema::describe_table(replica, name);
    if (!own || !has_same_columns(*own, *table->definition))
        throw Inexact(fmt::format("{} has other columns on the replica than on its source",
                                  printable(table->full_name())));

    mysql::Connection source(unapplied.source, stop);
    // The replica has the keys of then, and the source may have some that the replica never had.
    auto origins = cascade_origins(replica, name);
    origins.append_range(cascade_origins(source, name));

    auto spelled = std::make_shared<SqlTable>(std::move(table));
    if (std::ranges::none_of(
            keys, [&](const Columns& key) { return std::ranges::is_permutation(key, spelled->key); }))
        spelled->key.clear();
    const DriftSearch search{replica, source,          unapplied,          spelled,
                             own,     std::move(keys), std::move(origins), stop};
    auto repairs = spelled->key.empty() ? keyless_drift(search, changes) : keyed_drift(search, changes);
    if (repairs.empty())
        throw Inexact("no row was found that differs from the source's");
    require_no_side_effects(replica, repairs);
    return repairs;
}

} // namespace relaylens::recovery
