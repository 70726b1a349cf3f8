#include "models/mysql/client_defaults.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/mysql/login_path_file.h"
#include "models/platform/io/user.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace relaylens::mysql {
namespace {

bool is_switched_on(const FileOption& option) {
    const auto value = lowercase(option.value.value_or("1"));
    return value != "0" && value != "off" && value != "false";
}

void apply_option(const FileOption& option, ClientDefaults& defaults) {
    static const std::map<std::string_view, std::string ClientDefaults::*> texts{
        {"host", &ClientDefaults::host},         {"socket", &ClientDefaults::socket},
        {"user", &ClientDefaults::user},         {"ssl-ca", &ClientDefaults::ssl_ca},
        {"ssl-cert", &ClientDefaults::ssl_cert}, {"ssl-key", &ClientDefaults::ssl_key}};
    const auto& name = option.name;
    const auto value = option.value.value_or("");
    if (const auto text = texts.find(name); text != texts.end()) {
        defaults.*text->second = value;
    } else if (name == "password" || name == "password1" || name == "skip-password") {
        defaults.password = value;
        defaults.ask_password = !option.value && name != "skip-password";
    } else if (name == "port") {
        defaults.port = parse_number<std::uint16_t>(value);
        if (!defaults.port)
            throw Error("the port is not a number from 1 to 65535.");
        if (defaults.port == 0)
            defaults.port.reset();
    } else if (name == "protocol") {
        defaults.tcp_only = equals_ignoring_case(value, "tcp");
    } else if (name == "ssl-mode") {
        defaults.ssl_mode = parse_ssl_mode(value);
    } else if (name == "ssl-verify-server-cert" && is_switched_on(option)) { // MariaDB's and 5.7's spellings
        defaults.ssl_mode = SslMode::VerifyIdentity;
    } else if (name == "skip-ssl" || (name == "ssl" && !is_switched_on(option))) {
        defaults.ssl_mode = SslMode::Disabled;
    }
}

void check_login_path(const std::string& login_path, const std::vector<FileOption>& options) {
    if (login_path.empty() || std::ranges::contains(options, lowercase(login_path), &FileOption::group))
        return;
    std::set<std::string> known;
    for (const auto& option : read_login_paths(login_path_file()))
        known.insert(option.group);
    throw UsageError(fmt::format("There is no login path \"{}\" in {}. {}", login_path,
                                 login_path_file().string(),
                                 known.empty() ? "Make one with mysql_config_editor."
                                               : fmt::format("It has: {}.", fmt::join(known, ", "))));
}

} // namespace

std::filesystem::path with_home_expanded(const std::string& file) {
    return file.starts_with("~/") ? home_folder() / file.substr(2) : std::filesystem::path(file);
}

ClientDefaults read_client_defaults(const std::string& defaults_file, const std::string& login_path) {
    const auto plain = read_option_file(defaults_file.empty() ? home_folder() / ".my.cnf"
                                                              : with_home_expanded(defaults_file));
    if (!plain && !defaults_file.empty())
        throw UsageError(fmt::format("The option file {} does not exist.", defaults_file));
    auto options = plain.value_or(std::vector<FileOption>());
    options.append_range(read_login_paths(login_path_file()));
    check_login_path(login_path, options);

    ClientDefaults defaults;
    if (const char* password = std::getenv("MYSQL_PWD"))
        defaults.password = password;
    const std::set<std::string> groups{"client", "mysql", "relaylens",
                                       login_path.empty() ? "client" : lowercase(login_path)};
    for (const auto& option : options) {
        try {
            if (groups.contains(option.group))
                apply_option(option, defaults);
        } catch (const Error& mistake) {
            throw Error(fmt::format("{}: {}", option.place, mistake.what()));
        }
    }
    return defaults;
}

} // namespace relaylens::mysql
