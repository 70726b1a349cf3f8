#pragma once

#include "tests/integration/recovery/support/writes.h"

namespace relaylens::test::undo {

/// DDL that comes after the mistake.
struct Alteration {
    enum class Kind {
        Harmless, ///< An index, a comment, or another table
        Redefines,
        DropsForeignKey,
        ReplacesRows, ///< As TRUNCATE does
    };

    Kind kind = Kind::Harmless;
    std::string sql;
    /// What the tables are if it succeeds.
    std::vector<Table> tables;
};

/// Statements to run in order, until one fails. May be none.
///
/// Some DDL leaves no trace but in the log, and is drawn only if Relaylens can read it there: `in_sight`.
std::vector<Alteration> draw_alterations(Dice& dice, const Schema& schema, TableNumber number,
                                         const Testbed& testbed, bool in_sight);

} // namespace relaylens::test::undo
