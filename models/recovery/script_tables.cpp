#include "models/recovery/script_tables.h"

namespace relaylens::recovery {

struct ScriptTables::Reading {
    mysql::Connection connection;
    schema::SideEffectCatalog catalog{connection};
    std::chrono::steady_clock::time_point read_at = std::chrono::steady_clock::now();

    Reading(const mysql::ConnectionOptions& server, const std::stop_token& stop) : connection(server, stop) {}
};

ScriptTables::ScriptTables(const ScriptOptions& options) : options_(options) {}

ScriptTables::~ScriptTables() = default;

const ScriptTable& ScriptTables::of(const binlog::RowsEvent& event) {
    constexpr std::size_t max_mapped = 4096;
    if (const auto found = mapped_.find(event.table); found != mapped_.end()) [[likely]]
        return *found->second.table;
    if (mapped_.size() >= max_mapped)
        mapped_.clear();
    SqlTable sql(*event.shared_table);
    const auto latest = latest_by_name_.find(sql.name);
    const ScriptTable* table = latest == latest_by_name_.end() ? nullptr : latest->second;
    if (!table || !same_columns(*table->sql.table, *event.table)) {
        ScriptTable made{.sql = std::move(sql), .number = static_cast<std::uint32_t>(all_.size())};
        if (options_.server)
            ask_server_about(made);
        table = &all_.emplace_back(std::move(made));
        latest_by_name_[table->sql.name] = table;
    }
    mapped_.emplace(event.table, Mapped{*event.shared_table, table});
    return *table;
}

void ScriptTables::ask_server_about(ScriptTable& table) {
    // A script that follows a log meets tables long after its first.
    constexpr std::chrono::seconds lifetime{5};
    if (!reading_ || std::chrono::steady_clock::now() > reading_->read_at + lifetime) {
        reading_.reset();
        reading_ = std::make_unique<Reading>(*options_.server, options_.stop);
    }
    SqlTable& sql = table.sql;
    table.effects = reading_->catalog.of({sql.table->schema, sql.table->name});
    if (!options_.undo || !sql.table->definition ||
        !(sql.key.empty() || options_.conflicts == Conflicts::Keep))
        return;
    const auto names_a_row = [&](std::size_t index) {
        return sql.columns[index].writable && !sql.table->columns[index].nullable;
    };
    for (auto& [name, columns] : schema::unique_keys(reading_->connection, *sql.table)) {
        if (sql.period)
            std::erase(columns, sql.period->end);
        // As the server does for a table without a primary key.
        if (sql.key.empty() && std::ranges::all_of(columns, names_a_row))
            sql.key = columns;
        else if (!std::ranges::is_permutation(columns, sql.key))
            sql.other_unique_keys.push_back(columns);
    }
}

void ScriptTables::disconnect() {
    reading_.reset();
}

} // namespace relaylens::recovery
