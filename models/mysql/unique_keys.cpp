#include "models/mysql/unique_keys.h"

#include "models/base/sql_quoting.h"

#include <fmt/format.h>

#include <set>

namespace relaylens::mysql {

std::vector<std::pair<std::string, Columns>> unique_keys(Connection& connection, const binlog::Table& table) {
    const auto parts =
        connection.query(fmt::format("SHOW INDEX FROM {}.{}", sql_name(table.schema), sql_name(table.name)));
    std::vector<std::pair<std::string, Columns>> keys;
    std::set<std::string> unusable;
    for (const auto& part : parts.rows) {
        const auto name = parts.cell(part, "Key_name").value_or("");
        const auto place = places_of({parts.cell(part, "Column_name").value_or("")}, table.columns);
        if (place.empty() || parts.cell(part, "Sub_part") || parts.cell(part, "Non_unique") != "0")
            unusable.insert(name);
        if (keys.empty() || keys.back().first != name)
            keys.emplace_back(name, Columns());
        keys.back().second.append_range(place);
    }
    std::erase_if(keys, [&](const auto& key) { return unusable.contains(key.first); });
    return keys;
}

} // namespace relaylens::mysql
