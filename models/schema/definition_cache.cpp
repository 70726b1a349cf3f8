#include "models/schema/definition_cache.h"

#include <algorithm>

namespace relaylens::schema {

const DescribedTable& DefinitionCache::describe(const TableName& table,
                                                const binlog::Transaction& transaction) {
    if (const auto known = described_.find(table);
        known != described_.end() && known->second.activity && !known->second.definition)
        forget_unseen_tables();
    auto& described = described_[table];
    if (!described.activity)
        describe_ahead(table);
    if (!described.activity || !covers(*described.activity, transaction)) {
        described = connection_.use([&](mysql::Connection& connection) {
            DescribedTable fresh{describe_table(connection, table), activity_of(connection)};
            if (!fresh.definition)
                fresh.grant = grant_to_see(connection, table.schema);
            return fresh;
        });
    }
    return described;
}

bool DefinitionCache::covers(const SchemaActivity& activity, const binlog::Transaction& transaction) const {
    if (reads_own_log_ && !activity.binlogs.empty())
        return position_of(transaction) <
               LogPosition{activity.binlogs.back().name, activity.binlogs.back().size};
    return activity.has_executed(transaction.gtid.id).value_or(true) &&
           transaction.time + time_rounding < activity.now;
}

std::shared_ptr<const SchemaActivity> DefinitionCache::activity_of(mysql::Connection& connection) const {
    return std::make_shared<const SchemaActivity>(schema_activity(connection, binlogs_));
}

/// The GRANT may have been given by now, and one on *.* reaches only new connections.
void DefinitionCache::forget_unseen_tables() {
    constexpr std::chrono::seconds pause_after_unseen_table{2};
    const auto& opened_at = connection_.opened_at();
    if (!opened_at || std::chrono::steady_clock::now() < *opened_at + pause_after_unseen_table)
        return;
    std::erase_if(described_, [](const auto& entry) { return !entry.second.definition; });
    connection_.close();
}

/// A log that has named many tables of a schema will name more, and a server describes a hundred at once
/// in the time of a few one by one. The more were wanted so far, the more are taken along.
void DefinitionCache::describe_ahead(const TableName& table) {
    constexpr std::size_t taken_singly = 8, along_for_each = 4, max_along = 250;
    Neighbours& neighbours = neighbours_[table.schema];
    if (++neighbours.asked <= taken_singly)
        return;
    if (!neighbours.left)
        neighbours.left = connection_.use(
            [&](mysql::Connection& connection) { return list_tables(connection, table.schema); });
    std::vector<std::string> names{table.name};
    for (auto& left = *neighbours.left;
         !left.empty() && names.size() < std::min(along_for_each * neighbours.asked, max_along);
         left.pop_back()) {
        if (!described_.contains({table.schema, left.back()}))
            names.push_back(std::move(left.back()));
    }
    if (names.size() == 1)
        return;
    try {
        connection_.use([&](mysql::Connection& connection) {
            const auto tables = describe_tables(connection, table.schema, names);
            const auto activity = activity_of(connection);
            for (const auto& [name, found] : tables)
                described_[{table.schema, name}] = {found, activity};
        });
    } catch (const mysql::ServerError& error) {
        // Any other fault may be a neighbour's, such as a broken view.
        if (error.connection_lost())
            throw;
    }
}

} // namespace relaylens::schema
