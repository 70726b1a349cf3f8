#pragma once

#include "models/binlog/json.h"

namespace relaylens::log {

/// A member or element that two documents do not share.
struct JsonChange {
    std::string path;                         ///< As in SQL: $.tags[2]
    std::optional<std::string> before, after; ///< Empty on the side that lacks it.

    bool operator==(const JsonChange&) const = default;
};

/// The first `limit` of the innermost differences. Array elements are compared by their position.
std::vector<JsonChange> json_changes(const binlog::JsonNode& before, const binlog::JsonNode& after,
                                     std::size_t limit);

} // namespace relaylens::log
