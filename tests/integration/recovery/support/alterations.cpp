#include "tests/integration/recovery/support/alterations.h"

#include "models/base/sql_quoting.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::test::undo {
namespace {

using enum Alteration::Kind;

/// Works on a copy of the schema, since the server may turn a statement down.
class AlterationGenerator {
public:
    AlterationGenerator(Dice& dice, Schema schema, TableNumber number, const Testbed& testbed)
        : dice_(dice), schema_(std::move(schema)), number_(number), testbed_(testbed) {}

    std::vector<Alteration> draw(bool in_sight) {
        switch (dice_.below(in_sight ? 20 : 13)) {
        case 0:
            alter(Harmless, dice_.one_of({"ADD INDEX (tag)", "COMMENT 'drop foreign key; rename'"}));
            break;
        case 1: add(Harmless, fmt::format("CREATE INDEX by_tag ON {} (tag)", table().quoted_name())); break;
        case 2:
        case 3: add(Harmless, schema_.create_table(number_)); break;
        case 4:
        case 5: change_trigger(); break;
        case 6: add_column(); break;
        case 7: drop_column(); break;
        case 8:
        case 9: replace_column(); break;
        case 10: swap_columns(); break;
        case 11: alter(Redefines, "MODIFY " + table().columns[payload()].definition() + " FIRST"); break;
        case 12: change_engine(); break;
        case 13: add(ReplacesRows, "TRUNCATE " + table().quoted_name()); break;
        case 14:
        case 15: swap_with_twin(); break;
        default: drop_foreign_key();
        }
        return drawn_;
    }

private:
    Table& table() { return schema_.tables[number_]; }
    ColumnNumber payload() { return dice_.pick(table().columns_of(Role::Payload)); }

    void add(Alteration::Kind kind, const std::string& sql) { drawn_.push_back({kind, sql, schema_.tables}); }
    void alter(Alteration::Kind kind, const std::string& clauses) {
        add(kind, fmt::format("ALTER TABLE {} {}", table().quoted_name(), clauses));
    }

    /// A row as the mistake left it, or else none.
    std::optional<Row> mistaken_row() const {
        for (const auto id : differing_rows(testbed_.subject.rows(), testbed_.oracle.rows())) {
            if (const auto& copies = copies_of(testbed_.subject.rows(), id);
                id.table == number_ && !copies.empty())
                return copies.front();
        }
        return std::nullopt;
    }

    void change_trigger() {
        const auto operation = static_cast<Operation>(dice_.below(3));
        add(Redefines, table().triggers.empty() ? schema_.create_trigger(number_, operation)
                                                : schema_.drop_trigger(number_, *table().triggers.begin()));
    }

    void change_engine() {
        table().transactional = !table().transactional;
        alter(Redefines, table().transactional ? "ENGINE = InnoDB" : "ENGINE = MyISAM");
    }

    void add_column() {
        table().columns.push_back({"added", integer_type(), Role::Payload, false, " DEFAULT 7"});
        alter(Redefines, "ADD " + table().columns.back().definition() + dice_.one_of({"", " FIRST"}));
    }

    void drop_column() {
        if (table().columns_of(Role::Payload).size() < 2)
            return;
        auto& column = table().columns[payload()];
        column.role = Role::Dropped;
        alter(Redefines, "DROP " + sql_name(column.name));
    }

    /// The new column takes the old one's name, and if it can, the value that the mistake left there.
    void replace_column() {
        const auto number = payload();
        auto successor = table().columns[number];
        successor.nullable = true;
        if (const auto row = mistaken_row())
            successor.attributes = " DEFAULT " + (*row)[number];
        table().columns[number].name += "_old";
        table().columns.push_back(successor);
        alter(Redefines, fmt::format("CHANGE {} {}, ADD {}", sql_name(successor.name),
                                     table().columns[number].definition(), successor.definition()));
    }

    void swap_columns() {
        auto& first = table().columns[payload()];
        auto& second = table().columns[payload()];
        if (&first == &second || !table().columns_of(Role::Generated).empty())
            return;
        std::swap(first.name, second.name);
        alter(Redefines, fmt::format("CHANGE {} {}, CHANGE {} {}", sql_name(second.name), first.definition(),
                                     sql_name(first.name), second.definition()));
    }

    void drop_foreign_key() {
        for (TableNumber child = 0; child < schema_.tables.size(); ++child) {
            auto& key = schema_.tables[child].foreign_key;
            if (!key || (child != number_ && key->parent != number_))
                continue;
            auto successor = *std::exchange(key, std::nullopt);
            number_ = child;
            alter(DropsForeignKey, fmt::format("DROP FOREIGN KEY fk{}", child));
            if (dice_.percent(40)) {
                successor.on_delete = successor.on_update = dice_.one_of({"RESTRICT", "CASCADE"});
                key = successor;
                alter(Harmless, "ADD " + schema_.foreign_key_clause(child));
            }
            return;
        }
    }

    /// Puts other rows in the table's place, which have the very same values.
    void swap_with_twin() {
        const auto name = table().quoted_name();
        const auto key = table().has_key() ? table().names_of(table().columns_of(Role::Key)) : "tag";
        auto twin = table();
        twin.name = "twin";
        twin.foreign_key.reset();
        twin.triggers.clear();
        schema_.tables.push_back(twin);
        add(Harmless, fmt::format("CREATE TABLE {} LIKE {}", twin.quoted_name(), name));
        const WriteGenerator writes(dice_, schema_, testbed_);
        for (const auto& [id, copies] : testbed_.subject.rows()) {
            if (id.table == number_)
                add(Harmless, writes.insert(schema_.tables.size() - 1, copies).sql);
        }
        if (dice_.percent(35)) {
            add(ReplacesRows, fmt::format("RENAME TABLE {0} TO shop.spare, {1} TO {0}, shop.spare TO {1}",
                                          name, twin.quoted_name()));
        } else if (twin.partitioned) {
            alter(ReplacesRows, "TRUNCATE PARTITION p0, p1");
        } else {
            add(Harmless,
                fmt::format("ALTER TABLE {} PARTITION BY KEY ({}) PARTITIONS 1", twin.quoted_name(), key));
            add(ReplacesRows,
                fmt::format("ALTER TABLE {} EXCHANGE PARTITION p0 WITH TABLE {}", twin.quoted_name(), name));
        }
    }

    Dice& dice_;
    Schema schema_;
    TableNumber number_;
    const Testbed& testbed_;
    std::vector<Alteration> drawn_;
};

} // namespace

std::vector<Alteration> draw_alterations(Dice& dice, const Schema& schema, TableNumber number,
                                         const Testbed& testbed, bool in_sight) {
    return AlterationGenerator(dice, schema, number, testbed).draw(in_sight);
}

} // namespace relaylens::test::undo
