#pragma once

#include "tests/integration/recovery/support/schema.h"

namespace relaylens::test::undo {

struct RowId {
    TableNumber table = 0;
    int tag = 0;

    auto operator<=>(const RowId&) const = default;
};

/// A literal for each column of the table.
using Row = std::vector<std::string>;
/// The rows that bear one tag, sorted. Only a table without a key has several.
using Copies = std::vector<Row>;
/// All that a server holds.
using Rows = std::map<RowId, Copies>;

/// Empty if there is no such row.
const Copies& copies_of(const Rows& rows, RowId id);
std::set<RowId> differing_rows(const Rows& left, const Rows& right);
Row cells_of(const Row& row, const std::vector<ColumnNumber>& columns);

/// What a statement did to the rows of one tag.
struct RowChange {
    Operation operation = Operation::Update;
    /// The values that are new there, but for generated ones.
    std::map<ColumnNumber, std::set<std::string>> written;

    bool operator==(const RowChange&) const = default;
};
using Effect = std::map<RowId, RowChange>;

Effect effect_between(const Schema& schema, const Rows& before, const Rows& after);

/// "(tag=3, id=20)", or "no row"
std::string describe(const Table& table, const Copies& copies);

} // namespace relaylens::test::undo
