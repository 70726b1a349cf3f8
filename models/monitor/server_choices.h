#pragma once

#include "models/monitor/server_definition.h"

namespace relaylens::monitor {

enum class PasswordSource {
    OptionFiles, ///< An option file, a login path or MYSQL_PWD; else there is none.
    Keyring,
    Ask, ///< Once each time the program runs.
};

/// What the user chose for one server, by argument or dialog. This is what gets saved, so it holds no
/// password. Whatever is empty is left to the option files.
struct ServerChoices {
    std::string name;
    std::string address; ///< Any spelling of SERVER. A user in it wins over `user`.
    std::string socket;  ///< Used in place of the address's host.
    std::string user;
    PasswordSource password_source = PasswordSource::OptionFiles;
    std::string defaults_file;
    std::string login_path;
    std::optional<mysql::SslMode> ssl_mode;
    std::string ssl_ca;
    std::string ssl_cert;
    std::string ssl_key;
    std::string ssh;
    std::vector<std::string> accepted_certificates; ///< For this run only; never saved.

    /// The same as that of its ServerDefinition.
    const std::string& display_name() const { return name.empty() ? address : name; }
    bool operator==(const ServerChoices&) const = default;
};

/// Completes the choices from option files and the environment, as the mysql client would.
/// Reads files, but not the keyring. Throws UsageError or Error.
ServerDefinition define_server(const ServerChoices& choices);

/// The host or socket that the chosen option files name; empty if none.
std::string address_in_option_files(const ServerChoices& choices);

} // namespace relaylens::monitor
