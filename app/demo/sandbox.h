#pragma once

#include "app/demo/server.h"
#include "models/platform/io/temporary_folder.h"

namespace relaylens::demo {

/// Real servers on loopback, in a private temporary folder, with random passwords. Neither a server nor
/// the folder outlasts this object or this process.
class Sandbox {
public:
    /// `stop` cancels whatever its servers are asked to do.
    explicit Sandbox(std::stop_token stop = {}) : stop_(std::move(stop)) {}

    /// Returns once the server answers. Server ids count from 1.
    Server& start(const ServerSpec& spec = {}) { return *start_all({spec}).front(); }
    /// Starts them side by side.
    std::vector<Server*> start_all(std::vector<ServerSpec> specs);

    const std::filesystem::path& folder() const { return folder_.path(); }
    const Accounts& accounts() const { return accounts_; }

private:
    std::stop_token stop_;
    TemporaryFolder folder_;
    Accounts accounts_;
    unsigned last_server_id_ = 0;
    std::vector<std::unique_ptr<Server>> servers_;
};

} // namespace relaylens::demo
