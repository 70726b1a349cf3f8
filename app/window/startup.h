#pragma once

#include "app/demo/demo.h"
#include "models/monitor/discovery.h"
#include "models/platform/io/temporary_folder.h"

namespace relaylens::window {

/// What a window opens with.
struct Startup {
    std::vector<monitor::ServerDefinition> servers; ///< With none, the saved servers.
    std::vector<monitor::AddressPattern> allowed_patterns;
    std::vector<std::filesystem::path> binlogs;
    std::filesystem::path history_file; ///< Empty for the usual one.
    std::optional<demo::DemoOptions> demo;
    bool saved_servers = true; ///< False to look at a history alone.
};

/// Where a window keeps things. The demo's are temporary, so that it leaves the user's alone. They last
/// as long as any copy of this.
class Storage {
public:
    explicit Storage(const Startup& startup);

    std::filesystem::path settings;
    std::filesystem::path preferences;
    std::filesystem::path history;
    std::filesystem::path cache;

private:
    std::shared_ptr<const TemporaryFolder> temporary_;
};

} // namespace relaylens::window
