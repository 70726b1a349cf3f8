#pragma once

#include "tests/integration/recovery/support/conflicts.h"

namespace relaylens::test::undo {

/// The rows around a run of the script.
struct Aftermath {
    Rows before;
    Rows after;
    Rows oracle;
};

/// The rows that are not as an undo that succeeds must leave them.
std::set<RowId> wrong_rows(const Schema& schema, const ConflictRule& rule, ConflictPolicy policy,
                           const Aftermath& rows);

} // namespace relaylens::test::undo
