#include "models/schema/side_effects.h"

#include "models/mysql/cells.h"

#include <fmt/format.h>
#include <simdutf.h>

namespace relaylens::schema {
namespace {

/// From two bits of InnoDB's TYPE of a foreign key.
ForeignKey::Rule rule_of(unsigned bits) {
    using enum ForeignKey::Rule;
    return (bits & 1) != 0 ? Cascade : (bits & 2) != 0 ? SetNull : Restrict;
}

/// From "shop/orders".
TableName innodb_table_name(std::string_view path) {
    const auto slash = path.find('/');
    return {std::string(path.substr(0, slash)), std::string(path.substr(slash + 1))};
}

// Before MySQL 8.0, InnoDB spells names as their files: "@002d" is a hyphen, and "@0p" one of the letters
// that have a case. The next two functions make such a spelling and a name alike, with "?" for those letters.
// Two tables that differ only in them then share their keys, which can only make a script refuse.

std::string comparable(char16_t character) {
    const bool may_have_case = character >= 0x80 && (character < 0x3000 || character >= 0xff00);
    return may_have_case      ? "?"
           : character < 0x80 ? std::string(1, static_cast<char>(character))
                              : fmt::format("@{:04x}", static_cast<unsigned>(character));
}

std::string comparable_name(std::string_view name) {
    std::u16string characters(name.size(), u'\0');
    characters.resize(simdutf::convert_utf8_to_utf16(name.data(), name.size(), characters.data()));
    std::string text;
    for (const char16_t character : characters)
        text += comparable(character);
    return text;
}

std::string comparable_file_name(std::string_view name) {
    std::string text;
    for (auto at = name.find('@'); at != name.npos; at = name.find('@')) {
        text += name.substr(0, at);
        const auto code = name.substr(at + 1, 4);
        std::uint16_t character = 0;
        const bool is_hex = std::from_chars(code.begin(), code.end(), character, 16).ptr == code.begin() + 4;
        text += is_hex ? comparable(character) : code.starts_with("@@") ? "" : "?";
        name.remove_prefix(std::min(name.size(), at + (is_hex ? 5 : 3)));
    }
    return text += name;
}

} // namespace

SideEffectCatalog::SideEffectCatalog(mysql::Connection& connection)
    : connection_(connection),
      ignores_case_(connection.query_value("SELECT @@lower_case_table_names") != "0"),
      names_are_encoded_(!connection.dialect().has_data_dictionary) {
    try {
        read_foreign_keys();
    } catch (const mysql::ServerError& error) {
        if (!error.access_denied())
            throw;
    }
}

/// InnoDB's own list shows the keys of every schema, whatever the account may SELECT, and opens no table.
void SideEffectCatalog::read_foreign_keys() {
    const auto results = connection_.query_all(
        fmt::format("SELECT ID, FOR_NAME, REF_NAME, TYPE FROM information_schema.{0};"
                    "SELECT ID, FOR_COL_NAME, REF_COL_NAME FROM information_schema.{0}_COLS",
                    names_are_encoded_ ? "INNODB_SYS_FOREIGN" : "INNODB_FOREIGN"));
    using mysql::text_in;
    std::map<std::string_view, ForeignKey> by_id;
    for (const auto& row : results.at(1).rows) {
        ForeignKey& key = by_id[text_in(row.at(0))];
        key.child_columns.emplace_back(text_in(row.at(1)));
        key.parent_columns.emplace_back(text_in(row.at(2)));
    }
    foreign_keys_.emplace();
    for (const auto& row : results.at(0).rows) {
        const auto id = text_in(row.at(0));
        const auto parent = text_in(row.at(2));
        const auto type = mysql::number_in<unsigned>(row.at(3));
        ForeignKey& key = by_id[id];
        key.name = id.substr(id.find('/') + 1);
        key.child = innodb_table_name(text_in(row.at(1)));
        key.parent = innodb_table_name(parent);
        key.on_delete = rule_of(type);
        key.on_update = rule_of(type >> 2);
        (*foreign_keys_)[key_of(names_are_encoded_ ? comparable_file_name(parent) : parent)].push_back(key);
    }
}

std::string SideEffectCatalog::key_of(std::string_view name) const {
    return ignores_case_ ? lowercase(name) : std::string(name);
}

SideEffects SideEffectCatalog::of(const TableName& table) {
    const auto& [schema, name] = table;
    if (!triggers_.contains(key_of(schema))) {
        TriggersByTable tables;
        for (const Trigger& trigger : triggers_of(connection_, {schema, ""}))
            tables[key_of(trigger.table)].push_back(trigger);
        triggers_.emplace(key_of(schema), std::move(tables));
    }
    SideEffects effects{.triggers = triggers_[key_of(schema)][key_of(name)]};
    if (foreign_keys_) {
        const auto path = fmt::format("{}/{}", schema, name);
        effects.foreign_keys = (*foreign_keys_)[key_of(names_are_encoded_ ? comparable_name(path) : path)];
    }
    return effects;
}

} // namespace relaylens::schema
