#pragma once

#include "tests/integration/recovery/support/testbed.h"

namespace relaylens::test::undo {

struct Write {
    TableNumber table = 0;
    std::string sql;
};
/// Empty where the tables and rows at hand do not allow the kind of write that was drawn.
using Writes = std::vector<Write>;

/// Draws INSERT, UPDATE and DELETE statements that fit the rows as they are.
///
/// The application's writes set only values that the cell has never held, and only in rows that the subject
/// has. Any other would change the oracle but leave no trace for an undo to find.
class WriteGenerator {
public:
    WriteGenerator(Dice& dice, Schema& schema, const Testbed& testbed)
        : dice_(dice), schema_(schema), subject_(testbed.subject), oracle_(testbed.oracle) {}

    Write insert(TableNumber table, const Copies& rows, std::string_view verb = "INSERT") const;
    /// A new row, or at times a duplicate where there is no key.
    Write insertion(TableNumber table);
    Writes mistake(TableNumber table);
    /// A write that does not aim at what the mistake changed, though it may be to the same row.
    Writes bystander();
    /// One that does. With `may_change_back`, it may be two that leave the row as they found it.
    Writes rival(bool may_change_back);

private:
    using RowIds = std::vector<RowId>;
    using Assignments = std::map<ColumnNumber, std::string>;

    RowIds rows_in(TableNumber table) const;
    RowIds addressable_rows() const;
    RowIds mistaken_rows() const;
    const Row& row_of(RowId id) const { return subject_.rows().at(id).front(); }
    bool is_mistaken(RowId id, ColumnNumber column) const;
    bool is_new(RowId id, ColumnNumber column, const std::string& literal) const;

    Row new_row(TableNumber table);
    Assignments reference_to(TableNumber table, RowId parent) const;
    std::string mistaken_condition(TableNumber table);

    Write update(TableNumber table, const Assignments& assignments, const std::string& condition) const;
    Write remove(TableNumber table, const std::string& condition) const;

    Writes mistaken_key_change(RowId id);
    Writes set_new_value(RowId id, ColumnNumber number);
    Writes move_to_other_parent(RowId id);
    Writes add_child(RowId parent);
    Writes take_freed_value(RowId id);
    Writes remove_former_parent(RowId id);

    Dice& dice_;
    Schema& schema_;
    const Database& subject_;
    const Database& oracle_;
    int last_tag_ = 0;
};

} // namespace relaylens::test::undo
