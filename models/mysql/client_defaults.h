#pragma once

#include "models/mysql/connection_options.h"

#include <filesystem>

namespace relaylens::mysql {

/// What MySQL's option files and MYSQL_PWD say about logging in.
struct ClientDefaults {
    std::string host;
    std::optional<std::uint16_t> port;
    std::string socket;
    bool tcp_only = false;
    std::string user;
    std::string password;
    bool ask_password = false; ///< There is a line `password` with no value.
    std::optional<SslMode> ssl_mode;
    std::string ssl_ca;
    std::string ssl_cert;
    std::string ssl_key;
};

/// Reads MYSQL_PWD, then `defaults_file` (if empty, ~/.my.cnf), then ~/.mylogin.cnf; the last word wins.
/// The groups are [client], [mysql], [relaylens] and `login_path`. Throws Error.
ClientDefaults read_client_defaults(const std::string& defaults_file, const std::string& login_path);

/// A shell leaves the tilde in --ssl-ca=~/ca.pem alone, and a dialog has no shell.
std::filesystem::path with_home_expanded(const std::string& file);

} // namespace relaylens::mysql
