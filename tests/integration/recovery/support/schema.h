#pragma once

#include "tests/integration/recovery/support/column_types.h"
#include "tests/integration/recovery/support/dice.h"

#include <set>

namespace relaylens::test::undo {

/// Places in Schema::tables and Table::columns. They outlast renames and drops.
using TableNumber = std::size_t;
using ColumnNumber = std::size_t;

enum class Operation { Insert, Update, Delete };

enum class Role {
    Tag, ///< Tells the trial which row is which. It is no key, and nothing updates it.
    Key,
    Unique,
    Payload,
    Reference,
    Generated,
    Clock, ///< ON UPDATE CURRENT_TIMESTAMP
    Dropped,
};

struct Column {
    std::string name;
    ColumnType type;
    Role role = Role::Payload;
    bool nullable = false;
    std::string attributes;
    unsigned values_used = 0;

    /// A literal that it has not held before.
    std::string new_value() { return type.value(values_used++); }
    bool is_writable() const {
        return role != Role::Generated && role != Role::Clock && role != Role::Dropped;
    }
    std::string definition() const;
};

struct ForeignKey {
    TableNumber parent = 0;
    std::vector<ColumnNumber> columns;
    std::vector<ColumnNumber> parent_columns;
    std::string on_delete;
    std::string on_update;
};

struct Table {
    std::string schema;
    std::string name;
    std::vector<Column> columns; ///< The first is the tag.
    std::optional<ForeignKey> foreign_key;
    std::set<Operation> triggers;
    bool partitioned = false;
    bool transactional = true;

    std::string quoted_name() const;
    std::vector<ColumnNumber> columns_of(Role role) const;
    std::vector<ColumnNumber> writable_columns() const;
    /// "`a`, `b`"
    std::string names_of(const std::vector<ColumnNumber>& numbers) const;
    bool has_key() const { return !columns_of(Role::Key).empty(); }
};

constexpr std::array schema_names{"shop", "crm"};

/// The tables of a trial, as they are now.
class Schema {
public:
    /// The table that triggers write to.
    static constexpr TableNumber audit_table = 0;

    Schema(Dice& dice, demo::Flavour flavour) : dice_(dice), flavour_(flavour) {}

    std::vector<Table> tables;

    // Each of these changes `tables`, and returns the SQL that does the same.

    std::vector<std::string> create();
    /// Adds a random table. It refers to `parent`, if that can be referred to.
    std::string create_table(std::optional<TableNumber> parent);
    std::string create_trigger(TableNumber number, Operation operation);
    std::string drop_trigger(TableNumber number, Operation operation);

    /// "CONSTRAINT … FOREIGN KEY …"
    std::string foreign_key_clause(TableNumber number) const;

private:
    std::vector<std::string> add_key(Table& table);
    void add_payload(Table& table, bool has_primary_key);
    void add_foreign_key(TableNumber number, TableNumber parent);
    std::string trigger_name(TableNumber number, Operation operation) const;

    Dice& dice_;
    demo::Flavour flavour_;
};

} // namespace relaylens::test::undo
