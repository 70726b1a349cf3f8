#include "models/topology/variables.h"

namespace relaylens::replication {

std::string own_name(const ServerSettings& settings, std::string_view variable) {
    std::string name(variable);
    if (settings.variables.contains(variable))
        return name;
    for (const auto& [now, before] : {std::pair("replica", "slave"), std::pair("source", "master")}) {
        if (const auto at = name.find(now); at != std::string::npos)
            name.replace(at, std::string_view(now).size(), before);
    }
    return name;
}

std::optional<std::string_view> value_of(const ServerSettings& settings, std::string_view variable) {
    auto found = settings.variables.find(variable);
    if (found == settings.variables.end())
        found = settings.variables.find(own_name(settings, variable));
    return found == settings.variables.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

bool can_preserve_commit_order(const ServerSettings& settings) {
    return !settings.dialect.commit_order_needs_binlog || (settings.log_bin && settings.log_replica_updates);
}

std::vector<Assignment> parallel_applier_settings(const ServerSettings& settings, unsigned workers) {
    std::vector<Assignment> changes;
    const auto replace = [&](std::string_view variable, std::string_view found, const char* wanted) {
        if (value_of(settings, variable) == found)
            changes.push_back({own_name(settings, variable), wanted});
    };
    replace("replica_parallel_type", "DATABASE", "LOGICAL_CLOCK");
    replace("slave_parallel_mode", "none", "conservative");
    if (can_preserve_commit_order(settings))
        replace("replica_preserve_commit_order", "OFF", "ON");
    changes.push_back({std::string(settings.dialect.words.workers_variable), std::to_string(workers)});
    return changes;
}

} // namespace relaylens::replication
