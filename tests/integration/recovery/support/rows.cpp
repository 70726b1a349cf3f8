#include "tests/integration/recovery/support/rows.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace relaylens::test::undo {

const Copies& copies_of(const Rows& rows, RowId id) {
    static const Copies none;
    const auto found = rows.find(id);
    return found == rows.end() ? none : found->second;
}

std::set<RowId> differing_rows(const Rows& left, const Rows& right) {
    std::set<RowId> ids;
    ids.insert_range(std::views::keys(left));
    ids.insert_range(std::views::keys(right));
    std::erase_if(ids, [&](RowId id) { return copies_of(left, id) == copies_of(right, id); });
    return ids;
}

Row cells_of(const Row& row, const std::vector<ColumnNumber>& columns) {
    return columns | std::views::transform([&](auto column) { return row[column]; }) | std::ranges::to<Row>();
}

Effect effect_between(const Schema& schema, const Rows& before, const Rows& after) {
    Effect effect;
    for (const auto id : differing_rows(before, after)) {
        const auto& old_copies = copies_of(before, id);
        const auto& new_copies = copies_of(after, id);
        auto& change = effect[id];
        if (new_copies.size() != old_copies.size())
            change.operation = new_copies.size() > old_copies.size() ? Operation::Insert : Operation::Delete;
        for (const auto& row : new_copies) {
            for (ColumnNumber column = 0; column < row.size(); ++column) {
                const auto holds_it = [&](const Row& other) { return other[column] == row[column]; };
                if (schema.tables[id.table].columns[column].role != Role::Generated &&
                    std::ranges::count_if(new_copies, holds_it) > std::ranges::count_if(old_copies, holds_it))
                    change.written[column].insert(row[column]);
            }
        }
    }
    return effect;
}

std::string describe(const Table& table, const Copies& copies) {
    std::vector<std::string> rows;
    for (const auto& row : copies) {
        std::vector<std::string> cells;
        for (const auto& [column, cell] : std::views::zip(table.columns, row)) {
            if (column.role != Role::Dropped)
                cells.push_back(column.name + "=" + cell);
        }
        rows.push_back(fmt::format("({})", fmt::join(cells, ", ")));
    }
    return rows.empty() ? "no row" : fmt::to_string(fmt::join(rows, " "));
}

} // namespace relaylens::test::undo
