#include "models/monitor/server_choices.h"

#include "models/base/text.h"
#include "models/monitor/secrets.h"
#include "models/monitor/server_address.h"
#include "models/mysql/client_defaults.h"
#include "models/platform/io/user.h"

#include <fmt/format.h>

namespace relaylens::monitor {
namespace {

std::string first_given(std::initializer_list<std::string_view> candidates) {
    for (const auto candidate : candidates) {
        if (!candidate.empty())
            return std::string(candidate);
    }
    return "";
}

/// The bastion in the spelling that Connection expects. Checked here, since it becomes an argument of ssh.
std::string checked_bastion(std::string_view text) {
    if (text = trimmed(text); text.starts_with("ssh://"))
        text.remove_prefix(6);
    if (text.empty())
        return "";
    const UsageError mistake("The SSH bastion is written [user@]host[:port], or as a Host of ~/.ssh/config.");
    ServerAddress bastion;
    try {
        bastion = parse_server_address(text);
    } catch (const UsageError&) {
        throw UsageError(mistake);
    }
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) || std::string_view("._-@+\\").contains(static_cast<char>(c));
    };
    if (bastion.host.empty() || bastion.user.starts_with('-') || !std::ranges::all_of(bastion.user, is_plain))
        throw UsageError(mistake);
    return (bastion.user.empty() ? "" : bastion.user + '@') +
           (bastion.port ? host_and_port(bastion.host, *bastion.port) : bastion.host);
}

/// Names the account and the whole way to it, so that a password never follows a changed address.
std::string password_key(const mysql::ConnectionOptions& connection) {
    return fmt::format("{}@{}", connection.user, connection.route());
}

} // namespace

ServerDefinition define_server(const ServerChoices& choices) {
    const auto address = parse_server_address(choices.address);
    const auto defaults = mysql::read_client_defaults(choices.defaults_file, choices.login_path);

    ServerDefinition server{.name = choices.name, .address = address.text};
    auto& connection = server.connection;
    connection.ssh = checked_bastion(choices.ssh);
    connection.host = first_given({address.host, "localhost"});
    connection.port = address.port.value_or(defaults.port.value_or(connection.port));
    const bool takes_default_socket =
        equals_ignoring_case(address.text, "localhost") && connection.ssh.empty() && !defaults.tcp_only;
    connection.socket =
        first_given({address.socket, choices.socket, takes_default_socket ? defaults.socket : ""});
    connection.user = first_given({address.user, choices.user, defaults.user, system_user_name()});

    connection.ssl_mode = choices.ssl_mode ? choices.ssl_mode : defaults.ssl_mode;
    connection.ssl_ca = mysql::with_home_expanded(first_given({choices.ssl_ca, defaults.ssl_ca}));
    connection.ssl_cert = mysql::with_home_expanded(first_given({choices.ssl_cert, defaults.ssl_cert}));
    connection.ssl_key = mysql::with_home_expanded(first_given({choices.ssl_key, defaults.ssl_key}));
    connection.accepted_certificates = choices.accepted_certificates;

    if (choices.password_source == PasswordSource::Keyring)
        connection.stored_password = {password_key(connection), find_password};
    else if (choices.password_source == PasswordSource::Ask || defaults.ask_password)
        connection.stored_password = {password_key(connection), find_password_in_memory};
    else
        connection.password = defaults.password;
    return server;
}

std::string address_in_option_files(const ServerChoices& choices) {
    const auto defaults = mysql::read_client_defaults(choices.defaults_file, choices.login_path);
    if (!defaults.socket.empty() && !defaults.tcp_only &&
        (defaults.host.empty() || defaults.host == "localhost"))
        return "localhost";
    if (defaults.port)
        return host_and_port(first_given({defaults.host, "localhost"}), *defaults.port);
    return defaults.host;
}

} // namespace relaylens::monitor
