#pragma once

#include "models/topology/snapshot.h"

// What seldom changes, as the names and values of the `settings` table, and back again.
namespace relaylens::history {

struct SettingKey {
    std::optional<std::string> channel; ///< Empty for a setting of the server itself.
    std::string name;

    auto operator<=>(const SettingKey&) const = default;
};

using StoredSettings = std::map<SettingKey, std::string>;
/// Polls share one for as long as nothing changes.
using SettingsPtr = std::shared_ptr<const StoredSettings>;

/// `server` has a status with settings.
StoredSettings settings_of(const replication::Server& server);
StoredSettings settings_of(const replication::LagThresholds& thresholds);

void restore(const StoredSettings& stored, replication::ServerStatus& status,
             replication::ServerSettings& settings);
void restore(const StoredSettings& stored, replication::ChannelStatus& channel);
void restore(const StoredSettings& stored, replication::LagThresholds& thresholds);

} // namespace relaylens::history
