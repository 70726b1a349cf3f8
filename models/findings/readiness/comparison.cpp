#include "models/findings/readiness/comparison.h"

#include "models/topology/graph.h"
#include "models/topology/progress.h"

#include <algorithm>
#include <array>

namespace relaylens::readiness {
namespace {

/// Unique to a server, or shown under another name.
constexpr std::array<std::string_view, 10> not_compared{"hostname",
                                                        "group_replication_group_seeds",
                                                        "group_replication_local_address",
                                                        "port",
                                                        "datadir",
                                                        "ssl_cert",
                                                        "expire_logs_days",
                                                        "binlog_expire_logs_seconds",
                                                        "binlog_expire_logs_auto_purge",
                                                        "slave_parallel_threads"};

std::string current_name(std::string name) {
    for (const auto& [before, now] : {std::pair("slave", "replica"), std::pair("master", "source")}) {
        if (const auto at = name.find(before); at != std::string::npos && name != "slave_parallel_mode")
            name.replace(at, std::string_view(before).size(), now);
    }
    return name;
}

/// A recorded server has no variables, only those of its settings that have members of their own.
std::map<std::string, std::string> settings_by_name(const replication::ServerStatus& status) {
    const auto& settings = *status.settings;
    const auto word = [](bool on) { return on ? "ON" : "OFF"; };
    std::map<std::string, std::string> values{
        {"version", settings.version},
        {"read_only", word(status.read_only)},
        {"log_bin", word(settings.log_bin)},
        {"log_replica_updates", word(settings.log_replica_updates)},
        {"binlog_format", settings.binlog_format},
        {"binlog_row_image", settings.binlog_row_image},
        {"binlog retention",
         settings.binlog_retention ? format_duration(*settings.binlog_retention) : "unlimited"},
        {"replica_parallel_workers", std::to_string(settings.applier_workers)}};
    if (!has_gtid_domains(status))
        values.emplace("gtid_mode", settings.gtid_mode);
    if (settings.dialect.has_super_read_only)
        values.emplace("super_read_only", word(status.super_read_only));
    for (const auto& [name, value] : settings.variables) {
        if (!std::ranges::contains(not_compared, name))
            values.emplace(current_name(name), value);
    }
    return values;
}

} // namespace

Comparison compare_settings(std::span<const replication::Server* const> servers) {
    Comparison comparison;
    std::map<std::string, std::vector<std::optional<std::string>>> columns;
    for (const auto* server : servers) {
        if (!is_answering(*server))
            continue;
        for (auto& [name, value] : settings_by_name(*server->status)) {
            auto& values = columns[name];
            values.resize(comparison.servers.size());
            values.emplace_back(std::move(value));
        }
        comparison.servers.push_back(server->name);
    }
    for (auto& [name, values] : columns) {
        values.resize(comparison.servers.size());
        std::map<std::string, std::size_t> counts;
        std::string usual;
        std::size_t most = 0;
        for (const auto& value : values) {
            if (value && ++counts[*value] > most) {
                ++most;
                usual = *value;
            }
        }
        comparison.rows.push_back({name, std::move(values), std::move(usual), counts.size() > 1});
    }
    return comparison;
}

} // namespace relaylens::readiness
