#include "models/mysql/probe/table_keys.h"

#include "models/base/sql_quoting.h"
#include "models/mysql/cells.h"
#include "models/mysql/server_error.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <ranges>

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

} // namespace

std::optional<replication::KeylessTable> probe_keys(Connection& replica, std::string_view schema,
                                                    std::string_view table) {
    struct Index {
        bool identifies = true;
        std::uint64_t cardinality = 0;
    };
    std::map<std::string, Index> indexes;
    const auto parts = replica.query(fmt::format("SHOW INDEX FROM {}.{}", sql_name(schema), sql_name(table)));
    for (const auto& part : parts.rows) {
        const auto& type = parts.cell(part, "Index_type");
        if (type == "FULLTEXT" || type == "SPATIAL" || parts.cell(part, "Visible") == "NO")
            continue;
        auto& index = indexes[parts.cell(part, "Key_name").value_or("")];
        index.identifies &= parts.cell(part, "Non_unique") == "0" && parts.cell(part, "Null") != "YES";
        index.cardinality = std::max(index.cardinality, number_in(parts.cell(part, "Cardinality")));
    }
    std::uint64_t cardinality = 1;
    for (const auto& index : indexes | std::views::values) {
        if (index.identifies)
            return std::nullopt;
        cardinality = std::max(cardinality, index.cardinality);
    }
    const auto rows = number_in(replica.query_value(fmt::format(
        "SELECT table_rows FROM information_schema.tables WHERE table_schema = {} AND table_name = {}",
        sql_string(schema), sql_string(table))));
    return replication::KeylessTable{rows, rows / cardinality, replica.dialect().has_data_dictionary};
}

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
                table.keyless = probe_keys(replica, table.schema, table.table);
        } catch (const ServerError& error) {
            if (error.connection_lost())
                throw;
            // A table that the replica lacks is one that it filters out, or else has under another name.
            if (constexpr unsigned no_schema = 1049, no_table = 1146;
                !filters.empty() && (error.code() == no_schema || error.code() == no_table))
                continue;
            table.keys_unknown = true;
            auto& spot = blind_spots.emplace_back(
                replication::BlindSpot{.what = replication::BlindSpot::Of::Keys, .table = table.name()});
            if (error.access_denied())
                spot.grant = fmt::format("GRANT SELECT ON {}.* TO {};", sql_name(table.schema),
                                         sql_account(replica.query_value("SELECT CURRENT_USER()")));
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
