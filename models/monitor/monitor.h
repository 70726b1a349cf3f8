#pragma once

#include "models/monitor/settings.h"
#include "models/topology/snapshot.h"

#include <functional>

namespace relaylens::monitor {

using SnapshotPtr = std::shared_ptr<const replication::Snapshot>;

/// Polls servers, each on a thread of its own, and publishes a snapshot per interval.
/// Any thread may call it, and only `wait_for_next` and the destructor block.
class Monitor {
public:
    /// Called on the monitor's thread with each snapshot. It must return quickly.
    using Listener = std::function<void(const SnapshotPtr&)>;

    /// `cache` is the folder for answers that are costly to repeat; if empty, the user's.
    explicit Monitor(Duration interval = std::chrono::seconds(1), Listener listener = {},
                     std::filesystem::path cache = {});
    ~Monitor();

    replication::ServerKey add(ServerDefinition server);
    /// Connects anew at once, also after a refused login.
    void replace(replication::ServerKey key, ServerDefinition server);
    void remove(replication::ServerKey key);
    /// Empty for a server that is only seen.
    std::optional<ServerDefinition> definition(replication::ServerKey key) const;

    /// Servers that are seen at an allowed or corrected address are added without further asking.
    void set_discovery(DiscoveryRules rules);
    void set_muted(std::set<MutedFinding> muted);
    void set_thresholds(replication::LagThresholds thresholds);

    /// Never null.
    SnapshotPtr latest() const;
    /// The latest snapshot, once that is not `previous`. Null if `stop` is triggered first.
    SnapshotPtr wait_for_next(const SnapshotPtr& previous, const std::stop_token& stop) const;

private:
    class Engine;
    std::unique_ptr<Engine> engine_;
};

/// What to put in the settings to mute the finding with that code on `server`.
MutedFinding mute_for(const replication::Server& server, std::string code);

} // namespace relaylens::monitor
