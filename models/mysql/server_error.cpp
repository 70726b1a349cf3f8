#include "models/mysql/server_error.h"

#include "models/mysql/connection_options.h"
#include "models/topology/error_text.h"

#include <errmsg.h>
#include <fmt/format.h>
#include <mysqld_error.h>

#include <algorithm>
#include <initializer_list>

namespace relaylens::mysql {
namespace {

constexpr unsigned mariadb_account_locked = 4151;
constexpr unsigned mariadb_account_blocked = 4150;
constexpr unsigned mariadb_connection_killed = 1927;

bool is_one_of(unsigned code, std::initializer_list<unsigned> codes) {
    return std::ranges::contains(codes, code);
}

/// The library ends such messages with the system's error number in brackets.
bool caused_by(const std::string& message, std::errc cause) {
    return message.ends_with(fmt::format("({})", std::to_underlying(cause)));
}

} // namespace

bool ServerError::login_refused() const {
    return is_one_of(code_,
                     {ER_ACCESS_DENIED_ERROR, ER_ACCESS_DENIED_NO_PASSWORD_ERROR, ER_ACCOUNT_HAS_BEEN_LOCKED,
                      ER_USER_ACCESS_DENIED_FOR_USER_ACCOUNT_BLOCKED_BY_PASSWORD_LOCK,
                      ER_MUST_CHANGE_PASSWORD_LOGIN, ER_HOST_NOT_PRIVILEGED, ER_HOST_IS_BLOCKED,
                      ER_PLUGIN_IS_NOT_LOADED, ER_SECURE_TRANSPORT_REQUIRED, CR_AUTH_PLUGIN_CANNOT_LOAD,
                      CR_AUTH_PLUGIN_ERR, mariadb_account_locked, mariadb_account_blocked,
                      ER_MUST_CHANGE_PASSWORD, own_error::password_needed, own_error::tls_refused,
                      own_error::certificate_changed, own_error::ssh_refused, own_error::tls_too_old});
}

bool ServerError::access_denied() const {
    return is_one_of(code_, {ER_SPECIFIC_ACCESS_DENIED_ERROR, ER_TABLEACCESS_DENIED_ERROR,
                             ER_COLUMNACCESS_DENIED_ERROR, ER_DBACCESS_DENIED_ERROR});
}

bool ServerError::server_busy() const {
    return is_one_of(code_,
                     {ER_CON_COUNT_ERROR, ER_TOO_MANY_USER_CONNECTIONS, ER_USER_LIMIT_REACHED,
                      own_error::binlog_stalled, own_error::still_stuck, replication::relay_log_write_error});
}

bool ServerError::connection_lost() const {
    return server_busy() || is_one_of(code_, {CR_CONNECTION_ERROR, CR_CONN_HOST_ERROR, CR_UNKNOWN_HOST,
                                              CR_SERVER_GONE_ERROR, CR_SERVER_LOST, CR_SERVER_LOST_EXTENDED,
                                              ER_SERVER_SHUTDOWN, ER_CLIENT_INTERACTION_TIMEOUT,
                                              CR_SSL_CONNECTION_ERROR, mariadb_connection_killed});
}

ServerError binlog_stalled(std::string_view address) {
    return {own_error::binlog_stalled,
            fmt::format("{} answers, but cannot write its binlog, so commits wait. Check the free space on "
                        "the binlog's disk.",
                        address)};
}

ServerError relay_log_full(std::string_view address) {
    return {replication::relay_log_write_error,
            fmt::format("{} answers, but cannot write its relay log. Check the free space on the relay log's "
                        "disk.",
                        address)};
}

ServerError still_stuck(std::string_view address, std::string_view request) {
    return {own_error::still_stuck,
            fmt::format("{} answers, but has not finished the last {}, so it is sent no other. Check "
                        "its process list, and the free space on its disks.",
                        address, request)};
}

ServerError explain_connect_failure(unsigned code, const std::string& message,
                                    const ConnectionOptions& options) {
    const auto address = options.route();
    const auto explanation = [&]() -> std::string {
        switch (code) {
        // MySQL gives an unknown user a login method at random, which may be one that it has switched off.
        case ER_PLUGIN_IS_NOT_LOADED:
        case ER_ACCESS_DENIED_ERROR:
            if (message.contains("(using password: NO)"))
                return fmt::format("{} refused the login of {}, for whom no password was given. Check the "
                                   "user name and password: "
                                   "enter it in the window, add --password, or put it in ~/.my.cnf.",
                                   address, options.user);
            return fmt::format(
                "{} refused the login: {}. Check the user name and password, and that the account may "
                "connect from this machine.",
                address, message);
        case ER_CON_COUNT_ERROR: return fmt::format("{} answers, but has reached max_connections.", address);
        case ER_TOO_MANY_USER_CONNECTIONS:
        case ER_USER_LIMIT_REACHED:
            return fmt::format("{} answers, but allows {} no more connections: {}. End other programs that "
                               "use the account, or raise its limit, as with ALTER USER ... WITH "
                               "MAX_USER_CONNECTIONS.",
                               address, options.user, message);
        case ER_SECURE_TRANSPORT_REQUIRED:
            return fmt::format("{} accepts only TLS connections. Leave out --ssl-mode=DISABLED.", address);
        case CR_UNKNOWN_HOST:
            return fmt::format("The host name {} is unknown. Check its spelling, and your VPN or DNS.",
                               options.host);
        case CR_CONNECTION_ERROR:
            return fmt::format(
                "No server listens on the socket {}. Check the path, and that the server is running.",
                address);
        case CR_CONN_HOST_ERROR:
            if (caused_by(message, std::errc::connection_refused))
                return fmt::format(
                    "Connection refused at {}: nothing listens there. Check the port, that the server "
                    "is running, and its bind_address.",
                    address);
            return fmt::format("{} cannot be reached. Check the address, your VPN and any firewall. ({})",
                               address, message);
        case CR_SERVER_LOST:
        case CR_VERSION_ERROR:
            return fmt::format(
                "{} accepted the connection but did not answer as MySQL does. Check the port; the "
                "server may also be frozen or overloaded.",
                address);
        default: return fmt::format("Cannot connect to {}: {} (error {})", address, message, code);
        }
    };
    return {code, explanation()};
}

} // namespace relaylens::mysql
