#pragma once

#include "models/base/unique_fd.h"
#include "models/mysql/connection_options.h"
#include "models/mysql/result.h"
#include "models/mysql/server_error.h"

#include <functional>
#include <memory>
#include <stop_token>

struct MYSQL;

namespace relaylens::mysql {

class SshTunnel;

struct ServerVersion {
    std::string text;    ///< "8.4.2" or "10.11.19-MariaDB"
    unsigned number = 0; ///< 80402 or 101119
    bool mariadb = false;
};

/// One connection, for one thread at a time. Calls throw ServerError, or Cancelled once `stop` is
/// triggered, which also interrupts a call that is blocked.
class Connection {
public:
    explicit Connection(const ConnectionOptions& options, std::stop_token stop = {});
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    /// Sends statements separated by semicolons in one round trip, and returns a result for each.
    std::vector<Result> query_all(std::string_view sql);
    /// The result of the last statement.
    Result query(std::string_view sql);
    /// The first cell of that result; empty for NULL or no row.
    std::string query_value(std::string_view sql);

    const ServerVersion& version() const { return version_; }
    const std::string& address() const { return address_; }
    /// What protects this connection, as in "TLS 1.3, certificate verified".
    const std::string& transport() const { return transport_; }

    /// For the other files of this folder.
    MYSQL* handle() { return handle_.get(); }
    [[noreturn]] void throw_last_error();

private:
    std::unique_ptr<SshTunnel> tunnel_;
    std::shared_ptr<MYSQL> handle_;
    std::string address_;
    std::string transport_;
    ServerVersion version_;
    std::stop_token stop_;
    /// A duplicate: the library closes its own descriptor on error, and the number may then be reused.
    UniqueFd socket_;
    std::optional<std::stop_callback<std::function<void()>>> interrupt_;
};

} // namespace relaylens::mysql
