#include "app/options/connection_arguments.h"

#include "models/base/text.h"
#include "models/log/log_name.h"
#include "models/monitor/secrets.h"
#include "models/monitor/server_address.h"
#include "models/monitor/settings.h"
#include "models/mysql/known_servers.h"
#include "models/platform/io/standard_streams.h"
#include "models/platform/io/terminal_password.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::options {
namespace {

using monitor::ServerChoices;
using monitor::ServerDefinition;

std::vector<ServerChoices> saved_servers_for(const std::vector<std::string>& names) {
    try {
        return monitor::load_settings().servers;
    } catch (const Error&) {
        // Damaged settings must not keep anyone from a server whose address they have spelled out.
        if (std::ranges::all_of(names,
                                [](const auto& name) { return name.find_first_of(":@/") != name.npos; }))
            return {};
        throw;
    }
}

ServerChoices choices_for(const std::string& name, const std::vector<ServerChoices>& saved,
                          const HostArguments& host) {
    const auto find = [&](const std::string& wanted) {
        return std::ranges::find_if(saved, [&](const ServerChoices& server) {
            return equals_ignoring_case(server.display_name(), monitor::without_scheme(wanted));
        });
    };
    if (const auto found = find(name); found != saved.end() && (!host.has_port() || !found->name.empty()))
        return *found;
    const auto address = host.with_port(name);
    const auto found = find(address);
    return found != saved.end() ? *found : ServerChoices{.address = address};
}

/// A saved server whose password is not at hand is asked for. Under cron, with no keyring and nobody to ask,
/// the option files may have it.
void find_missing_passwords(const std::vector<ServerChoices>& servers, const std::stop_token& stop) {
    for (auto server : servers) {
        const auto stored = monitor::define_server(server).connection.stored_password;
        if (!stored || stored->look_up(stored->key, stop))
            continue;
        server.password_source = monitor::PasswordSource::OptionFiles;
        if (const auto password = ask_on_terminal(stored->key, stop))
            monitor::keep_password_in_memory(stored->key, *password);
        else if (const auto filed = monitor::define_server(server).connection.password; !filed.empty())
            monitor::keep_password_in_memory(stored->key, filed);
    }
}

} // namespace

struct ConnectionArguments::Values {
    ServerChoices given;
    std::string socket;
    std::string ssl_mode;
    bool ask_password = false;
    std::vector<std::string> fingerprints;
    std::vector<std::string> patterns;

    /// What is on the command line wins over what was saved.
    ServerChoices applied_to(ServerChoices server) const {
        for (const auto field : {&ServerChoices::user, &ServerChoices::defaults_file,
                                 &ServerChoices::login_path, &ServerChoices::ssl_ca, &ServerChoices::ssl_cert,
                                 &ServerChoices::ssl_key, &ServerChoices::ssh}) {
            if (!(given.*field).empty())
                server.*field = given.*field;
        }
        if (!ssl_mode.empty())
            server.ssl_mode = mysql::parse_ssl_mode(ssl_mode);
        for (const auto& fingerprint : fingerprints)
            server.accepted_certificates.push_back(mysql::parse_fingerprint(fingerprint));
        if (ask_password)
            server.password_source = monitor::PasswordSource::Ask;
        return server;
    }
};

ConnectionArguments::ConnectionArguments(CLI::App& command, Discover discover)
    : values_(std::make_shared<Values>()),
      host_(command, "Connection options", "A server, as in the mysql client") {
    const std::string group = "Connection options";
    const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
        return command.add_option(name, value, help)->type_name(type)->group(group);
    };
    auto& given = values_->given;
    add("-u,--user", given.user, "NAME", "The account, where SERVER names none");
    command.add_flag("-p,--password", values_->ask_password, "Ask for the password")->group(group);
    add("-S,--socket", values_->socket, "PATH", "Reach localhost through this socket");
    add("--defaults-file", given.defaults_file, "FILE", "Read this option file in place of ~/.my.cnf");
    add("--login-path", given.login_path, "NAME", "Use this login path of mysql_config_editor");
    add("--ssl-mode", values_->ssl_mode, "MODE",
        "DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY. Without it, TLS is verified except on "
        "a socket or loopback");
    add("--ssl-ca", given.ssl_ca, "FILE", "Trust the authorities in this PEM file");
    add("--ssl-cert", given.ssl_cert, "FILE", "The client's certificate");
    add("--ssl-key", given.ssl_key, "FILE", "The client's private key");
    add("--accept-certificate", values_->fingerprints, "SHA256",
        "Pin this certificate in place of the one seen before")
        ->allow_extra_args(false);
    add("--ssh", given.ssh, "[USER@]BASTION", "Connect through this SSH host");
    if (discover == Discover::Yes)
        add("--discover", values_->patterns, "PATTERN",
            "Also log in to sources and replicas whose address matches, as in '*.db.example.com' or "
            "10.0.0.0/24")
            ->allow_extra_args(false);
}

std::vector<ServerChoices> ConnectionArguments::choose(std::vector<std::string> names) const {
    if (const auto host = host_.server())
        names.insert(names.begin(), *host);
    std::vector<ServerChoices> servers;
    const auto saved = names.empty() ? std::vector<ServerChoices>() : saved_servers_for(names);
    servers.reserve(names.size());
    for (const auto& name : names)
        servers.push_back(values_->applied_to(choices_for(name, saved, host_)));

    if (const auto& socket = values_->socket; !socket.empty()) {
        if (names.empty())
            servers.push_back(values_->applied_to({.address = "localhost"}));
        bool used = false;
        for (auto& server : servers) {
            if (equals_ignoring_case(monitor::parse_server_address(server.address).host, "localhost")) {
                server.socket = socket;
                used = true;
            }
        }
        if (!used)
            throw UsageError("--socket is for the SERVER localhost, or for use with no SERVER.");
    } else if (names.empty() &&
               (host_.has_port() || !(values_->given.login_path + values_->given.defaults_file).empty())) {
        auto server = values_->applied_to({});
        server.address = monitor::address_in_option_files(server);
        if (host_.has_port())
            server.address = host_.with_port(
                server.address.empty() ? "localhost" : monitor::parse_server_address(server.address).host);
        if (!server.address.empty())
            servers.push_back(server);
    }
    return servers;
}

std::vector<ServerDefinition> ConnectionArguments::define(const std::vector<ServerChoices>& servers,
                                                          const AskPassword& ask) const {
    std::vector<ServerDefinition> defined;
    for (const auto& server : servers) {
        if (auto next = monitor::define_server(server); !std::ranges::contains(defined, next))
            defined.push_back(std::move(next));
    }
    if (!values_->ask_password || defined.empty())
        return defined;

    auto account = defined.front().connection.stored_password->key;
    if (defined.size() > 1)
        account += " and " + format_count(defined.size() - 1, "other server");
    const auto password = ask(account);
    // Whoever writes `--password secret` has named a server "secret", which messages would then quote.
    if (defined.size() > 1 && std::ranges::contains(servers, password, &ServerChoices::address))
        throw monitor::password_refusal();
    for (auto& server : defined) {
        server.connection.stored_password.reset();
        server.connection.password = password;
    }
    return defined;
}

std::vector<ServerDefinition> ConnectionArguments::named_servers(const std::vector<std::string>& names,
                                                                 const AskPassword& ask) const {
    return define(choose(names), ask);
}

std::vector<ServerDefinition> ConnectionArguments::servers(const std::vector<std::string>& names,
                                                           const std::stop_token& stop) const {
    auto chosen = choose(names);
    if (chosen.empty()) {
        for (const auto& saved : monitor::load_settings().servers)
            chosen.push_back(values_->applied_to(saved));
    }
    if (chosen.empty())
        throw UsageError("No server is named, and none is saved. Name one as [user@]host[:port], or save "
                         "some in relaylens-gui.");
    auto defined = define(chosen, [&](const std::string& account) {
        auto password = is_terminal(StandardStream::Input) ? ask_on_terminal(account, stop) : std::nullopt;
        if (!password)
            password = read_piped_password(stop);
        if (!password)
            password = ask_on_terminal(account, stop);
        if (!password)
            throw UsageError("--password needs a terminal to ask on, or the password on standard input.");
        return *password;
    });
    if (!values_->ask_password)
        find_missing_passwords(chosen, stop);
    return defined;
}

ServerDefinition ConnectionArguments::server(const std::string& name, const std::stop_token& stop) const {
    return servers({name}, stop).front();
}

std::vector<monitor::AddressPattern> ConnectionArguments::allowed_patterns() const {
    std::vector<monitor::AddressPattern> patterns;
    for (const auto& list : values_->patterns) {
        for (const auto pattern : split(list, ','))
            patterns.emplace_back(pattern);
    }
    return patterns;
}

bool is_server_source(std::string_view source) {
    return monitor::has_scheme(source);
}

bool is_server_argument(std::string_view argument) {
    if (is_server_source(argument))
        return true;
    std::error_code ignored;
    if (const auto file = std::filesystem::status(argument, ignored); exists(file))
        return is_socket(file);
    return argument != "-" && !log::log_number(argument) && !argument.ends_with(".index") &&
           (!argument.contains('/') || argument.contains("@/"));
}

} // namespace relaylens::options
