#pragma once

#include "models/mysql/ssh_tunnel.h"

struct MYSQL;

namespace relaylens::mysql {

struct Login {
    std::unique_ptr<SshTunnel> tunnel; ///< Null without a bastion.
    std::shared_ptr<MYSQL> handle;
    std::string transport;
};

/// With the stored password, if there is one, fetched into `password`. Throws ServerError.
ConnectionOptions with_password(ConnectionOptions options, const std::stop_token& stop);

/// Opens the tunnel, checks the certificate and logs in, in that order.
/// Throws ServerError, or Cancelled as soon as `stop` is triggered.
Login log_in(const ConnectionOptions& options, const std::stop_token& stop);

} // namespace relaylens::mysql
