#include "models/monitor/settings.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/monitor/server_address.h"
#include "models/platform/io/files.h"
#include "models/platform/io/user.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace relaylens::monitor {
namespace {

using SettingsJson = nlohmann::ordered_json;

constexpr unsigned settings_version = 1;

constexpr std::array<std::pair<std::string_view, std::string ServerChoices::*>, 10> server_text_fields{{
    {"name", &ServerChoices::name},
    {"address", &ServerChoices::address},
    {"socket", &ServerChoices::socket},
    {"user", &ServerChoices::user},
    {"defaults_file", &ServerChoices::defaults_file},
    {"login_path", &ServerChoices::login_path},
    {"ssl_ca", &ServerChoices::ssl_ca},
    {"ssl_cert", &ServerChoices::ssl_cert},
    {"ssl_key", &ServerChoices::ssl_key},
    {"ssh", &ServerChoices::ssh},
}};
constexpr std::array<std::string_view, 3> password_source_names{"option-files", "keyring", "ask"};

const SettingsJson& expect(SettingsJson&&, SettingsJson::value_t, std::string_view) = delete;
const SettingsJson& expect(const SettingsJson& value, SettingsJson::value_t type, std::string_view what) {
    if (value.type() != type)
        throw Error(fmt::format("{} must be of type {}, not {}.", what, SettingsJson(type).type_name(),
                                value.type_name()));
    return value;
}

std::string text_of(const SettingsJson& value, std::string_view what) {
    return std::string(
        trimmed(expect(value, SettingsJson::value_t::string, what).get_ref<const std::string&>()));
}

/// A key that we skipped would be gone after the next save, so none is skipped.
Error unknown_key(std::string_view key) {
    return Error(key == "password" ? "Passwords do not belong here; use the keyring or an option file."
                                   : fmt::format("The key \"{}\" is unknown.", key));
}

ServerChoices server_from(const SettingsJson& object) {
    ServerChoices server;
    for (const auto& [key, value] : expect(object, SettingsJson::value_t::object, "It").items()) {
        if (value.is_null())
            continue;
        const auto field =
            std::ranges::find(server_text_fields, key, [](const auto& entry) { return entry.first; });
        if (field != server_text_fields.end()) {
            server.*field->second = text_of(value, key);
        } else if (key == "ssl_mode") {
            server.ssl_mode = mysql::parse_ssl_mode(text_of(value, key));
        } else if (key == "password_from") {
            const auto source = std::ranges::find(password_source_names, lowercase(text_of(value, key)));
            if (source == password_source_names.end())
                throw Error("password_from must be option-files, keyring or ask.");
            server.password_source = static_cast<PasswordSource>(source - password_source_names.begin());
        } else {
            throw unknown_key(key);
        }
    }
    const auto address = parse_server_address(server.address);
    server.address = address.text;
    if (!address.user.empty())
        server.user = address.user;
    return server;
}

std::vector<ServerChoices> servers_from(const SettingsJson& list) {
    std::vector<ServerChoices> servers;
    std::set<std::string> names;
    for (const auto& object : expect(list, SettingsJson::value_t::array, "servers")) {
        try {
            auto server = server_from(object);
            if (!names.insert(lowercase(server.display_name())).second)
                throw Error(fmt::format("Another server is already called {}.", server.display_name()));
            servers.push_back(std::move(server));
        } catch (const Error& mistake) {
            throw Error(fmt::format("Server {}: {}", servers.size() + 1, mistake.what()));
        }
    }
    return servers;
}

Duration threshold_of(const SettingsJson& seconds, std::string_view what) {
    constexpr double year = 365 * 86400;
    if (!seconds.is_number() || seconds < 0.001 || seconds > year)
        throw Error(fmt::format("{} must be a number from 0.001 to {}.", what, year));
    return std::chrono::round<Duration>(std::chrono::duration<double>(seconds.get<double>()));
}

Settings settings_from(const SettingsJson& document) {
    using enum SettingsJson::value_t;
    if (!expect(document, object, "The whole").contains("version"))
        throw Error("The key \"version\" is missing.");
    if (!document["version"].is_number_unsigned())
        throw Error("version must be a whole number.");
    if (document["version"] > settings_version)
        throw Error("It was written by a newer Relaylens.");

    Settings settings;
    for (const auto& [key, value] : document.items()) {
        if (key == "servers") {
            settings.servers = servers_from(value);
        } else if (key == "discover") {
            for (const auto& pattern : expect(value, array, key))
                settings.discovery.allowed.emplace_back(text_of(pattern, "A pattern"));
        } else if (key == "corrected_addresses") {
            for (const auto& [claimed, real] : expect(value, object, key).items())
                parse_server_address(settings.discovery.corrections[claimed] = text_of(real, claimed));
        } else if (key == "muted_findings") {
            for (const auto& [server, codes] : expect(value, object, key).items()) {
                for (const auto& code : expect(codes, array, server))
                    settings.muted.insert({server, text_of(code, "A finding's code")});
            }
        } else if (key == "lag_warning_seconds") {
            settings.thresholds.warning = threshold_of(value, key);
        } else if (key == "lag_critical_seconds") {
            settings.thresholds.critical = threshold_of(value, key);
        } else if (key != "version") {
            throw unknown_key(key);
        }
    }
    if (settings.thresholds.warning > settings.thresholds.critical)
        throw Error("lag_warning_seconds is above lag_critical_seconds.");
    return settings;
}

SettingsJson settings_document(const Settings& settings) {
    SettingsJson document{{"version", settings_version}, {"servers", SettingsJson::array()}};
    for (const auto& server : settings.servers) {
        auto& object = document["servers"].emplace_back();
        for (const auto& [key, field] : server_text_fields) {
            if (!(server.*field).empty())
                object[key] = server.*field;
        }
        if (server.ssl_mode)
            object["ssl_mode"] = mysql::ssl_mode_name(*server.ssl_mode);
        object["password_from"] = password_source_names.at(static_cast<std::size_t>(server.password_source));
    }
    for (const auto& pattern : settings.discovery.allowed)
        document["discover"].push_back(pattern.text());
    for (const auto& [claimed, real] : settings.discovery.corrections)
        document["corrected_addresses"][claimed] = real;
    for (const auto& [server, code] : settings.muted)
        document["muted_findings"][server].push_back(code);
    if (settings.thresholds != replication::LagThresholds()) {
        document["lag_warning_seconds"] = to_seconds(settings.thresholds.warning);
        document["lag_critical_seconds"] = to_seconds(settings.thresholds.critical);
    }
    return document;
}

/// The parser would keep the last of two equal keys, and the next save would drop the other.
SettingsJson parse_without_repeated_keys(const std::string& content) {
    constexpr int deepest = 8;
    std::vector<std::set<std::string>> keys;
    const auto check = [&](int depth, SettingsJson::parse_event_t event, SettingsJson& parsed) {
        using enum SettingsJson::parse_event_t;
        if (depth > deepest)
            throw Error("It is nested too deeply.");
        if (event == object_start)
            keys.emplace_back();
        else if (event == object_end)
            keys.pop_back();
        else if (event == key && !keys.back().insert(parsed.get<std::string>()).second)
            throw Error(fmt::format("The key {} stands twice.", parsed.dump()));
        return true;
    };
    try {
        return SettingsJson::parse(content, check);
    } catch (const SettingsJson::parse_error& mistake) {
        const auto before = std::string_view(content).substr(0, mistake.byte - 1);
        throw Error(fmt::format("Line {} is not valid JSON in UTF-8.", std::ranges::count(before, '\n') + 1));
    }
}

} // namespace

std::filesystem::path default_settings_file() {
    return user_folder(UserFolder::Config) / "settings.json";
}

Settings load_settings(const std::filesystem::path& file) {
    const auto content = read_small_file(file);
    if (!content || trimmed(*content).empty())
        return {};
    try {
        return settings_from(parse_without_repeated_keys(*content));
    } catch (const std::exception& mistake) {
        throw Error(fmt::format(
            "Cannot use the settings in {}. {} The file is left as it is: mend it or move it away.",
            file.string(), mistake.what()));
    }
}

Settings change_settings(const std::function<void(Settings&)>& change, const std::filesystem::path& file) {
    const auto lock = lock_folder_of(file);
    auto settings = load_settings(file);
    change(settings);
    const auto document = settings_document(settings);
    settings = settings_from(document); // What could not be loaded again is never written.
    replace_file(std::filesystem::weakly_canonical(file),
                 document.dump(2, ' ', false, SettingsJson::error_handler_t::replace) + '\n');
    return settings;
}

} // namespace relaylens::monitor
