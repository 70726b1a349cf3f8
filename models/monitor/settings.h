#pragma once

#include "models/monitor/discovery.h"
#include "models/monitor/server_choices.h"
#include "models/topology/snapshot.h"

#include <filesystem>
#include <functional>
#include <set>

namespace relaylens::monitor {

struct MutedFinding {
    std::string server; ///< Its identity, or its address if it has never answered.
    std::string code;

    auto operator<=>(const MutedFinding&) const = default;
};

/// What is kept between runs. It holds no password.
struct Settings {
    std::vector<ServerChoices> servers; ///< No two have the same display name.
    DiscoveryRules discovery;
    std::set<MutedFinding> muted;
    replication::LagThresholds thresholds;

    bool operator==(const Settings&) const = default;
};

std::filesystem::path default_settings_file();

/// Empty settings if there is no file. Throws Error if it is damaged or from a newer Relaylens.
Settings load_settings(const std::filesystem::path& file = default_settings_file());

/// Loads, changes and saves under a lock, so that two programs lose none of each other's changes, and
/// returns the result. A file that cannot be loaded is left as it is.
Settings change_settings(const std::function<void(Settings&)>& change,
                         const std::filesystem::path& file = default_settings_file());

} // namespace relaylens::monitor
