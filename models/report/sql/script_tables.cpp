#include "models/report/sql/script_tables.h"

namespace relaylens::report {

struct ScriptTables::Reading {
    mysql::Connection connection;
    mysql::SideEffectCatalog catalog{connection};
    std::chrono::steady_clock::time_point read_at = std::chrono::steady_clock::now();

    Reading(const mysql::ConnectionOptions& server, const std::stop_token& stop) : connection(server, stop) {}
};

ScriptTables::ScriptTables(std::optional<mysql::ConnectionOptions> server, std::stop_token stop)
    : server_(std::move(server)), stop_(std::move(stop)) {}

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
        table = &all_.emplace_back(std::move(sql), side_effects_of(*event.table),
                                   static_cast<std::uint32_t>(all_.size()));
        latest_by_name_[table->sql.name] = table;
    }
    mapped_.emplace(event.table, Mapped{*event.shared_table, table});
    return *table;
}

mysql::SideEffects ScriptTables::side_effects_of(const binlog::Table& table) {
    // A script that follows a log meets tables long after its first.
    constexpr std::chrono::seconds lifetime{5};
    if (!server_)
        return {};
    if (!reading_ || std::chrono::steady_clock::now() > reading_->read_at + lifetime) {
        reading_.reset();
        reading_ = std::make_unique<Reading>(*server_, stop_);
    }
    return reading_->catalog.of(table.schema, table.name);
}

} // namespace relaylens::report
