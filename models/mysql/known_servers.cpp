#include "models/mysql/known_servers.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/platform/io/files.h"
#include "models/platform/io/user.h"

#include <fmt/format.h>

#include <map>
#include <ranges>

namespace relaylens::mysql {
namespace {

using TrustByRoute = std::map<std::string, std::string>;

TrustByRoute read_known_servers() {
    const auto file = known_servers_file();
    const auto content = read_small_file(file).value_or("");
    TrustByRoute known;
    std::size_t number = 0;
    for (const auto range : std::views::split(content, '\n')) {
        ++number;
        const auto line = trimmed(std::string_view(range));
        if (line.empty())
            continue;
        const auto trust = line.substr(0, line.find_first_of(" \t"));
        const auto route = lowercase(trimmed(line.substr(trust.size())));
        try {
            if (route.empty())
                throw UsageError("The server is missing.");
            known[route] = trust == system_authority ? std::string(trust) : parse_fingerprint(trust);
        } catch (const UsageError& mistake) {
            throw Error(fmt::format("{}, line {}: {} Mend the line or remove it.", file.string(), number,
                                    mistake.what()));
        }
    }
    return known;
}

} // namespace

std::filesystem::path known_servers_file() {
    return user_folder(UserFolder::Config) / "known_servers";
}

std::optional<std::string> known_trust(const std::string& route) {
    const auto known = read_known_servers();
    const auto found = known.find(lowercase(route));
    return found == known.end() ? std::nullopt : std::optional(found->second);
}

std::string record_trust(const std::string& route, const std::string& trust, bool replace) {
    const auto file = known_servers_file();
    const auto lock = lock_folder_of(file);
    auto known = read_known_servers();
    if (const auto found = known.find(lowercase(route)); found != known.end() && !replace)
        return found->second;
    known[lowercase(route)] = trust;
    std::string content;
    for (const auto& [server, trusted] : known)
        content += fmt::format("{} {}\n", trusted, server);
    replace_file(std::filesystem::weakly_canonical(file), content);
    return trust;
}

std::string parse_fingerprint(std::string_view text) {
    auto digits = lowercase(trimmed(text));
    for (const std::string_view label : {"sha256:", "sha256 fingerprint="}) {
        if (digits.starts_with(label))
            digits.erase(0, label.size());
    }
    std::erase(digits, ':');
    if (digits.size() != 64 || digits.find_first_not_of("0123456789abcdef") != digits.npos)
        throw UsageError("A certificate's fingerprint is its SHA-256, in 64 hexadecimal digits.");
    return digits;
}

} // namespace relaylens::mysql
