#include "models/recovery/drift/cascade_origins.h"

#include "models/schema/foreign_keys.h"

#include <algorithm>

namespace relaylens::recovery {

std::vector<CascadeOrigin> cascade_origins(mysql::Connection& connection, const sql::TableName& table) {
    std::vector<CascadeOrigin> origins;
    std::vector<CascadeOrigin> open{{table, {.deletes = true}, {.updates = true}}};
    while (!open.empty()) {
        const CascadeOrigin child = std::move(open.back());
        open.pop_back();
        for (const auto& key : schema::foreign_keys_of(connection, child.table)) {
            CascadeOrigin origin{key.parent};
            if (key.cascades_delete())
                origin.of_delete =
                    key.on_delete == schema::ForeignKey::Rule::Cascade ? child.of_delete : child.of_update;
            if (key.cascades_update())
                origin.of_update = child.of_update;
            if ((origin.of_delete | origin.of_update) == CascadeEffect())
                continue;
            if (const auto parent = schema::describe_table(connection, key.parent))
                origin.referred = schema::places_of(key.parent_columns, parent->columns);
            if (!std::ranges::contains(origins, origin))
                open.push_back(origins.emplace_back(std::move(origin)));
        }
    }
    return origins;
}

} // namespace relaylens::recovery
