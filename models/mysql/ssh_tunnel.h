#pragma once

#include "models/mysql/connection_options.h"
#include "models/platform/io/sockets.h"

#include <memory>

namespace relaylens::mysql {

class Bastion;

/// A way to one server through the system's ssh. All tunnels through a bastion share one ssh login, which
/// ends with the last of them.
class SshTunnel {
public:
    /// Throws ServerError or Cancelled.
    SshTunnel(const ConnectionOptions& options, std::stop_token stop);
    SshTunnel(const SshTunnel&) = delete;
    SshTunnel& operator=(const SshTunnel&) = delete;
    ~SshTunnel();

    /// The options with the tunnel's near end as their address.
    ConnectionOptions entrance() const;
    /// Lets no more connections in, since other users of this machine could enter too. Those made stay.
    void close_entrance();
    /// After a failed login: throws if ssh knows the cause.
    void throw_if_cause() const;

private:
    ConnectionOptions options_;
    std::stop_token stop_;
    std::shared_ptr<Bastion> bastion_;
    std::size_t earlier_errors_ = 0;
    std::optional<ReservedPort> near_port_;
    std::string near_socket_;
    std::string forward_; ///< The argument of -L, while the entrance is open.
};

} // namespace relaylens::mysql
