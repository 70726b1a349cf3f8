#include "tests/integration/recovery/support/schema.h"

#include "models/base/sql_quoting.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace relaylens::test::undo {
namespace {

std::string_view keyword_of(Operation operation) {
    return std::array{"INSERT", "UPDATE", "DELETE"}[std::to_underlying(operation)];
}

Column tag_column() {
    return {"tag", integer_type(), Role::Tag};
}

} // namespace

std::string Column::definition() const {
    const auto nullability = role == Role::Generated ? "" : nullable ? " NULL" : " NOT NULL";
    return fmt::format("{} {}{}{}", sql_name(name), type.sql, nullability, attributes);
}

std::string Table::quoted_name() const {
    return schema + "." + sql_name(name);
}

std::vector<ColumnNumber> Table::columns_of(Role role) const {
    return std::views::iota(0UZ, columns.size()) |
           std::views::filter([&](auto number) { return columns[number].role == role; }) |
           std::ranges::to<std::vector>();
}

std::vector<ColumnNumber> Table::writable_columns() const {
    return std::views::iota(0UZ, columns.size()) |
           std::views::filter([&](auto number) { return columns[number].is_writable(); }) |
           std::ranges::to<std::vector>();
}

std::string Table::names_of(const std::vector<ColumnNumber>& numbers) const {
    const auto quoted = [&](auto number) { return sql_name(columns[number].name); };
    return fmt::to_string(fmt::join(numbers | std::views::transform(quoted), ", "));
}

std::vector<std::string> Schema::create() {
    const auto create_database = [](const char* name) {
        return fmt::format("CREATE DATABASE {} CHARACTER SET utf8mb4", name);
    };
    auto statements = schema_names | std::views::transform(create_database) | std::ranges::to<std::vector>();
    tables = {{"crm", "audit", {tag_column()}}};
    statements.emplace_back("CREATE TABLE crm.audit (tag INT NOT NULL)");

    const auto count = 1 + dice_.below(3);
    for (TableNumber number = 1; number <= count; ++number) {
        const bool refers = dice_.percent(number == 1 ? 12 : 60);
        statements.push_back(create_table(refers ? std::optional(1 + dice_.below(number)) : std::nullopt));
        // With GTIDs, no statement may write to tables with and without transactions.
        if (dice_.percent(12) && tables[number].transactional)
            statements.push_back(create_trigger(number, static_cast<Operation>(dice_.below(3))));
    }
    return statements;
}

std::string Schema::create_table(std::optional<TableNumber> parent) {
    const auto number = tables.size();
    auto& table = tables.emplace_back();
    table.schema = dice_.percent(number == 1 ? 85 : 50) ? "shop" : "crm";
    table.name = fmt::format("{}{}", dice_.one_of({"t", "t", "t", "Order", "l'été "}), number);
    table.columns = {tag_column()};
    auto constraints = add_key(table);
    add_payload(table, !constraints.empty() && constraints.front().starts_with("PRIMARY"));
    if (parent)
        add_foreign_key(number, *parent);

    std::string options;
    if (table.foreign_key) {
        constraints.push_back(foreign_key_clause(number));
    } else if (table.columns_of(Role::Unique).empty() && dice_.percent(20) &&
               std::ranges::none_of(table.columns, [](auto& column) { return column.type.sql == "POINT"; }) &&
               std::ranges::none_of(constraints, [](auto& key) { return key.ends_with("))"); })) {
        table.partitioned = true;
        options = fmt::format(" PARTITION BY KEY ({}) PARTITIONS 2",
                              table.has_key() ? table.names_of(table.columns_of(Role::Key)) : "tag");
    } else if (dice_.percent(3)) {
        table.transactional = false;
        options = " ENGINE = MyISAM";
    }

    std::vector<std::string> parts;
    for (const auto& column : table.columns) {
        const auto place = column.role == Role::Generated ? parts.size() : dice_.below(parts.size() + 1);
        parts.insert(parts.begin() + static_cast<std::ptrdiff_t>(place), column.definition());
    }
    parts.append_range(constraints);
    return fmt::format("CREATE TABLE {} ({}){}", table.quoted_name(), fmt::join(parts, ", "), options);
}

std::vector<std::string> Schema::add_key(Table& table) {
    const auto kind = dice_.below(20);
    if (kind < 4)
        return {};
    if (kind == 4) {
        table.columns.push_back({"id", code_type("utf8mb4_general_ci"), Role::Key});
        return {"PRIMARY KEY (id(4))"};
    }
    if (kind < 8) {
        table.columns.push_back({"id", integer_type(), Role::Key, false, " AUTO_INCREMENT"});
        return {"PRIMARY KEY (id)"};
    }
    if (kind < 12) {
        auto shared = integer_type();
        shared.value = [](unsigned n) { return std::to_string(n / 2); };
        table.columns.push_back({"region", shared, Role::Key});
    }
    table.columns.push_back({"id", dice_.pick(key_types()), Role::Key});
    return {fmt::format("{} KEY ({})", dice_.percent(12) ? "UNIQUE" : "PRIMARY",
                        table.names_of(table.columns_of(Role::Key)))};
}

void Schema::add_payload(Table& table, bool has_primary_key) {
    const auto types = payload_types(flavour_);
    for (auto count = 2 + dice_.below(3); count > 0; --count) {
        Column column{fmt::format("{}{}", dice_.one_of({"c", "c", "c", "c", "Größe ", "a`b'?"}), count),
                      dice_.pick(types), Role::Payload, dice_.percent(60)};
        if (column.nullable && flavour_ != demo::Flavour::Mysql57 && dice_.percent(5))
            column.attributes = " INVISIBLE";
        table.columns.push_back(column);
    }
    if (dice_.percent(30)) {
        // Without NULL it would stand in for the primary key.
        const bool nullable = !has_primary_key || dice_.percent(50);
        table.columns.push_back({"serial_no", dice_.pick(key_types()), Role::Unique, nullable, " UNIQUE"});
    }
    if (dice_.percent(20)) {
        table.columns.push_back({"net", integer_type()});
        table.columns.push_back({"tax", integer_type()});
        table.columns.push_back({"gross", integer_type(), Role::Generated, true,
                                 fmt::format(" AS (net + tax) {}", dice_.one_of({"STORED", "VIRTUAL"}))});
    }
    if (dice_.percent(25))
        table.columns.push_back({"updated_at",
                                 {dice_.one_of({"TIMESTAMP(6)", "DATETIME(6)"})},
                                 Role::Clock,
                                 false,
                                 " DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6)"});
}

void Schema::add_foreign_key(TableNumber number, TableNumber parent) {
    const auto target = tables[parent];
    auto referred = target.columns_of(Role::Unique);
    if (referred.empty() || dice_.percent(60))
        referred = target.columns_of(Role::Key);
    if (referred.empty() || target.partitioned || !target.transactional)
        return;
    const auto action = [&] { return dice_.one_of({"CASCADE", "SET NULL", "RESTRICT", "NO ACTION"}); };
    auto& table = tables[number];
    table.foreign_key = {parent, {}, referred, action(), action()};
    for (const auto column : referred) {
        table.foreign_key->columns.push_back(table.columns.size());
        table.columns.push_back(
            {"parent_" + target.columns[column].name, target.columns[column].type, Role::Reference, true});
    }
}

std::string Schema::foreign_key_clause(TableNumber number) const {
    const auto& table = tables[number];
    const auto& key = *table.foreign_key;
    const auto& parent = tables[key.parent];
    return fmt::format("CONSTRAINT fk{} FOREIGN KEY ({}) REFERENCES {} ({}) ON DELETE {} ON UPDATE {}",
                       number, table.names_of(key.columns), parent.quoted_name(),
                       parent.names_of(key.parent_columns), key.on_delete, key.on_update);
}

std::string Schema::trigger_name(TableNumber number, Operation operation) const {
    return fmt::format("{}.on_{}_{}", tables[number].schema, keyword_of(operation), number);
}

std::string Schema::create_trigger(TableNumber number, Operation operation) {
    tables[number].triggers.insert(operation);
    return fmt::format(
        "CREATE TRIGGER {} {} {} ON {} FOR EACH ROW INSERT INTO crm.audit VALUES ({}.tag * 10 + {})",
        trigger_name(number, operation), dice_.one_of({"BEFORE", "AFTER"}), keyword_of(operation),
        tables[number].quoted_name(), operation == Operation::Delete ? "OLD" : "NEW",
        std::to_underlying(operation));
}

std::string Schema::drop_trigger(TableNumber number, Operation operation) {
    tables[number].triggers.erase(operation);
    return "DROP TRIGGER " + trigger_name(number, operation);
}

} // namespace relaylens::test::undo
