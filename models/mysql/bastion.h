#pragma once

#include "models/platform/io/child_process.h"
#include "models/platform/io/temporary_folder.h"

#include <memory>

namespace relaylens::mysql {

/// One login to an SSH host, held by the system's ssh so that the user's configuration, agent and jump
/// hosts apply. Any thread may use it.
class Bastion {
public:
    /// The running login to `destination` ([user@]host[:port]), or a new one. Returns once it is logged in.
    /// Throws ServerError or Cancelled.
    static std::shared_ptr<Bastion> reach(const std::string& destination, const std::stop_token& stop);

    explicit Bastion(std::string destination);

    /// Starts `ssh -O command -L forward`. Relative paths of sockets are in `folder()`.
    ChildProcess control(const std::string& command, const std::string& forward) const;
    const std::filesystem::path& folder() const { return folder_.path(); }
    /// All that ssh has complained of.
    std::string errors() const { return ssh_.errors(); }
    /// Throws ServerError, with ssh's reason, if it has ended.
    void throw_if_ended() const;

private:
    std::string destination_;
    TemporaryFolder folder_;
    ChildProcess ssh_;
};

} // namespace relaylens::mysql
