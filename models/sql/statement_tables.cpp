#include "models/sql/statement_tables.h"

#include "models/base/text.h"
#include "models/sql/folded.h"
#include "models/sql/lexer.h"

#include <set>
#include <utility>

namespace relaylens::sql {
namespace {

using Effect = SchemaChange::Effect;
using Keywords = std::initializer_list<std::string_view>;

/// Steps through a statement, which may be huge, a token at a time.
class Reader {
public:
    explicit Reader(const StatementText& statement)
        : default_schema_(statement.default_schema), lexer_(statement.text, statement.mode),
          token_(lexer_.verb()) {}

    Mode mode() const { return lexer_.mode(); }
    bool at_end() const { return token_.kind == Token::Kind::End; }
    bool sees(Keywords keywords) const { return is_one_of(token_.text, keywords); }
    bool take(Keywords keywords) {
        const bool seen = sees(keywords);
        if (seen)
            token_ = lexer_.next();
        return seen;
    }
    void take_all(Keywords keywords) {
        while (take(keywords)) {
        }
    }
    /// One token, or all that a pair of brackets holds.
    void skip() {
        int depth = 0;
        do {
            depth += token_.text == "(" ? 1 : token_.text == ")" ? -1 : 0;
            token_ = lexer_.next();
        } while (depth > 0 && !at_end());
    }
    void skip_to(Keywords keywords) {
        while (!at_end() && !sees(keywords))
            skip();
    }
    bool skip_past(Keywords keywords) {
        skip_to(keywords);
        return take(keywords);
    }

    std::string take_name() { return lexer_.unquoted(std::exchange(token_, lexer_.next())); }
    SchemaChange take_table(Effect effect) {
        auto name = take_name();
        if (take({"."}))
            return {effect, std::move(name), take_name()};
        return {effect, std::string(default_schema_), std::move(name)};
    }

private:
    std::string_view default_schema_;
    Lexer lexer_;
    Token token_;
};

/// Looks ahead at one clause of an ALTER TABLE, for what it does to rows and to foreign keys.
void note_side_effects(Reader clause, std::vector<SchemaChange>& changes) {
    SchemaChange& own = changes.front();
    if (clause.take({"DROP"})) {
        own.drops_foreign_key |= clause.sees({"FOREIGN", "CONSTRAINT"});
        own.moves_rows |= clause.sees({"PARTITION"});
        return;
    }
    own.moves_rows |= clause.sees({"TRUNCATE", "DISCARD", "IMPORT"});
    if (!clause.take({"EXCHANGE", "CONVERT"}) || !clause.sees({"PARTITION", "TABLE"}))
        return;
    own.moves_rows = true;
    clause.skip_past({"TABLE"});
    changes.push_back(clause.take_table(Effect::Keeps));
    changes.back().moves_rows = true;
}

/// Reads the start of one clause of an ALTER TABLE.
bool clause_keeps_columns(Reader& reader) {
    if (reader.take({"ADD"})) {
        if (reader.take({"CONSTRAINT"}))
            reader.skip_to({"PRIMARY", "UNIQUE", "FOREIGN", "CHECK"});
        return reader.sees(
            {"INDEX", "KEY", "UNIQUE", "FULLTEXT", "SPATIAL", "FOREIGN", "CHECK", "PARTITION"});
    }
    if (reader.take({"DROP"})) {
        if (!reader.take({"INDEX", "KEY", "CONSTRAINT"}))
            return reader.sees({"FOREIGN", "CHECK", "PARTITION"});
        reader.take_all({"IF", "EXISTS"});
        return !equals_ignoring_case(reader.take_name(), "PRIMARY");
    }
    if (reader.take({"RENAME"}))
        return reader.sees({"INDEX", "KEY"});
    if (reader.take({"ALTER"})) {
        if (reader.sees({"INDEX", "CHECK", "CONSTRAINT"}))
            return true;
        reader.skip_to({"DEFAULT", ","});
        return reader.sees({"DEFAULT"});
    }
    return reader.sees({"ALGORITHM",
                        "LOCK",
                        "FORCE",
                        "ENGINE",
                        "COMMENT",
                        "AUTO_INCREMENT",
                        "ROW_FORMAT",
                        "KEY_BLOCK_SIZE",
                        "STATS_PERSISTENT",
                        "STATS_AUTO_RECALC",
                        "STATS_SAMPLE_PAGES",
                        "ENABLE",
                        "DISABLE",
                        "DEFAULT",
                        "PARTITION",
                        "TRUNCATE",
                        "REORGANIZE",
                        "COALESCE",
                        "REBUILD",
                        "OPTIMIZE",
                        "ANALYZE",
                        "EXCHANGE",
                        "REMOVE"});
}

std::vector<SchemaChange> read_alter_table(Reader& reader) {
    reader.take_all({"IF", "EXISTS"});
    std::vector changes{reader.take_table(Effect::Keeps)};
    if (reader.take({"WAIT"}))
        reader.skip();
    reader.take({"NOWAIT"});
    do {
        note_side_effects(reader, changes);
        const bool renames = reader.sees({"RENAME"});
        if (reader.at_end() || clause_keeps_columns(reader))
            continue;
        changes.front().effect = Effect::Alters;
        if (renames && !reader.sees({"COLUMN"})) {
            reader.take({"TO", "AS", "="});
            changes.push_back(reader.take_table(Effect::Alters));
        }
    } while (reader.skip_past({","}));
    return changes;
}

std::vector<SchemaChange> read_table_list(Reader& reader, Effect effect) {
    reader.take_all({"IF", "EXISTS"});
    std::vector<SchemaChange> changes;
    do
        changes.push_back(reader.take_table(effect));
    while (reader.skip_past({",", "TO"}));
    return changes;
}

std::vector<SchemaChange> read_create_or_drop(Reader& reader, bool drops) {
    const auto effect =
        drops || (reader.take({"OR"}) && reader.take({"REPLACE"})) ? Effect::Drops : Effect::Keeps;
    reader.take_all({"ONLINE", "OFFLINE", "UNIQUE", "FULLTEXT", "SPATIAL"});
    if (reader.take({"DATABASE", "SCHEMA"})) {
        reader.take_all({"IF", "NOT", "EXISTS"});
        return {{effect, reader.take_name(), ""}};
    }
    if (reader.take({"INDEX"})) {
        reader.take_all({"IF", "NOT", "EXISTS"});
        const bool primary = equals_ignoring_case(reader.take_name(), "PRIMARY");
        reader.skip_past({"ON"});
        return {reader.take_table(primary ? Effect::Alters : Effect::Keeps)};
    }
    if (!reader.take({"TABLE", "TABLES", "SEQUENCE"}))
        return {};
    if (drops)
        return read_table_list(reader, effect);
    const bool may_exist = reader.sees({"IF"});
    reader.take_all({"IF", "NOT", "EXISTS"});
    auto change = reader.take_table(effect);
    change.creates = !may_exist;
    return {change};
}

/// The tables after UPDATE or FROM.
std::vector<SchemaChange> read_joined_tables(Reader& reader) {
    std::vector<SchemaChange> tables;
    do {
        if (!reader.sees({"("}))
            tables.push_back(reader.take_table(Effect::Keeps));
        reader.skip_to({",", "JOIN", "STRAIGHT_JOIN", "USING", "SET", "WHERE", "ORDER", "RETURNING"});
    } while (reader.take({",", "JOIN", "STRAIGHT_JOIN", "USING"}));
    return tables;
}

std::vector<SchemaChange> read_data_change(Reader& reader) {
    const Keywords modifiers{"LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "INTO"};
    if (reader.take({"WITH"}))
        reader.skip_to({"UPDATE", "DELETE"});
    if (reader.take({"INSERT", "REPLACE"}) || (reader.take({"LOAD"}) && reader.skip_past({"TABLE"}))) {
        reader.take_all(modifiers);
        return {reader.take_table(Effect::Keeps)};
    }
    if (reader.take({"UPDATE"}) || (reader.take({"DELETE"}) && reader.skip_past({"FROM"}))) {
        reader.take_all(modifiers);
        return read_joined_tables(reader);
    }
    return {};
}

} // namespace

bool SchemaChange::concerns(std::string_view other_schema, std::string_view other_table) const {
    return folded(schema) == folded(other_schema) && (table.empty() || folded(table) == folded(other_table));
}

std::vector<SchemaChange> schema_changes_in(const StatementText& statement) {
    Reader reader(statement);
    if (const bool drops = reader.sees({"DROP"}); reader.take({"CREATE", "DROP"}))
        return read_create_or_drop(reader, drops);
    if (reader.take({"ALTER"})) {
        reader.take_all({"ONLINE", "OFFLINE"});
        const bool deletes_duplicates = reader.take({"IGNORE"});
        reader.take_all({"ONLINE", "OFFLINE"});
        if (!reader.take({"TABLE"}))
            return {};
        auto changes = read_alter_table(reader);
        changes.front().moves_rows |= deletes_duplicates;
        // Whether such a quote ends a string depends on the SQL mode, so clauses may have been missed.
        if (reader.mode().backslash == Mode::Backslash::Unknown &&
            (statement.text.contains("\\'") || statement.text.contains("\\\""))) {
            changes.front().effect = Effect::Alters;
            changes.front().drops_foreign_key = true;
        }
        return changes;
    }
    if (reader.take({"TRUNCATE"})) {
        reader.take({"TABLE"});
        auto change = reader.take_table(Effect::Keeps);
        change.moves_rows = true;
        return {change};
    }
    if (reader.take({"RENAME"}) && reader.take({"TABLE", "TABLES"}))
        return read_table_list(reader, Effect::Alters);
    if (reader.take({"OPTIMIZE", "REPAIR", "ANALYZE"}) && reader.take({"TABLE", "TABLES"}))
        return read_table_list(reader, Effect::Keeps);
    return {};
}

std::vector<TableName> tables_changed_by(const StatementText& statement) {
    auto changes = schema_changes_in(statement);
    if (Reader reader(statement); changes.empty())
        changes = read_data_change(reader);
    std::vector<TableName> tables;
    std::set<TableName> seen;
    for (auto& change : changes) {
        TableName table{std::move(change.schema), std::move(change.table)};
        if (seen.insert(table).second)
            tables.push_back(std::move(table));
    }
    return tables;
}

std::optional<TriggerChange> trigger_change_in(const StatementText& statement) {
    Reader reader(statement);
    if (!reader.take({"CREATE", "DROP"}))
        return std::nullopt;
    reader.take_all({"OR", "REPLACE"});
    if (reader.take({"DEFINER"}))
        reader.skip_to({"TRIGGER", "PROCEDURE", "FUNCTION", "EVENT", "VIEW", "PACKAGE"});
    if (!reader.take({"TRIGGER"}))
        return std::nullopt;
    reader.take_all({"IF", "NOT", "EXISTS"});
    auto named = reader.take_table(Effect::Keeps);
    TriggerChange change{.schema = std::move(named.schema), .name = std::move(named.table)};
    if (reader.take({"BEFORE", "AFTER"})) {
        change.action = lowercase(reader.take_name());
        reader.skip_past({"ON"});
        change.table = reader.take_table(Effect::Keeps).table;
    }
    return change;
}

} // namespace relaylens::sql
