#include "models/mysql/probe/table_keys.h"

#include "models/mysql/server_error.h"
#include "models/schema/catalog.h"

#include <fmt/format.h>
#include <mysqld_error.h>

#include <algorithm>

namespace relaylens::mysql {
namespace {

using replication::LoggedTransaction;
using replication::TableWork;

constexpr std::size_t max_key_look_ups = 16;

/// MySQL spells a rewrite "(from,to)", and MariaDB "from->to".
bool is_renamed(std::string_view schema, std::string_view filters) {
    const auto at = filters.find("Replicate_Rewrite_DB=");
    return at != filters.npos &&
           std::ranges::any_of(std::array{"({},", "={}->", ",{}->"}, [&](const char* form) {
               return filters.substr(at).contains(fmt::format(fmt::runtime(form), schema));
           });
}

/// Empty if the table has a primary key, or a unique key that serves as one.
std::optional<replication::KeylessTable> probe_keys(Connection& replica, const sql::TableName& table) {
    std::uint64_t cardinality = 1;
    for (const auto& index : schema::indexes_of(replica, table)) {
        if (!index.finds_rows)
            continue;
        if (index.unique && !index.nullable)
            return std::nullopt;
        cardinality = std::max(cardinality, index.cardinality);
    }
    const auto rows = schema::estimated_rows(replica, table);
    return replication::KeylessTable{rows, rows / cardinality, replica.dialect().has_data_dictionary};
}

} // namespace

std::vector<replication::BlindSpot>
look_up_keys(Connection& replica, std::span<LoggedTransaction> transactions, std::string_view filters) {
    auto tables = replication::Workload(transactions).tables;
    std::erase_if(tables, [](const TableWork& work) { return work.sought_rows == 0; });
    std::ranges::stable_sort(tables, std::greater(), &TableWork::sought_rows);
    tables.resize(std::min(tables.size(), max_key_look_ups));
    std::vector<replication::BlindSpot> blind_spots;
    for (auto& table : tables) {
        if (is_renamed(table.schema, filters)) {
            table.keys_unknown = true;
            blind_spots.push_back({.what = replication::BlindSpot::Of::Keys, .table = table.name()});
            continue;
        }
        // After one refusal or timeout, the rest would most likely fare alike.
        table.keys_unknown = !blind_spots.empty();
        try {
            if (blind_spots.empty())
                table.keyless = probe_keys(replica, {table.schema, table.table});
        } catch (const ServerError& error) {
            if (error.connection_lost())
                throw;
            // A table that the replica lacks is one that it filters out, or else has under another name.
            if (!filters.empty() && (error.code() == ER_BAD_DB_ERROR || error.code() == ER_NO_SUCH_TABLE))
                continue;
            table.keys_unknown = true;
            auto& spot = blind_spots.emplace_back(
                replication::BlindSpot{.what = replication::BlindSpot::Of::Keys, .table = table.name()});
            if (error.access_denied())
                spot.grant = schema::grant_to_see(replica, table.schema) + ';';
            else
                spot.error = {error.what()};
        }
    }
    for (auto& transaction : transactions) {
        for (auto& work : transaction.tables) {
            if (const auto found = std::ranges::find(tables, work.name(), &TableWork::name);
                found != tables.end()) {
                work.keyless = found->keyless;
                work.keys_unknown = found->keys_unknown;
            }
        }
    }
    return blind_spots;
}

} // namespace relaylens::mysql
