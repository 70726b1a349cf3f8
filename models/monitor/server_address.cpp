#include "models/monitor/server_address.h"

#include "models/base/ip_address.h"
#include "models/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::monitor {
namespace {

constexpr std::string_view mysql_scheme = "mysql://";

std::string percent_decoded(std::string_view text) {
    std::string decoded;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto digits = text.substr(i + 1, 2);
        unsigned char byte = 0;
        if (text[i] == '%' && digits.size() == 2 &&
            std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end() && byte != 0) {
            decoded += static_cast<char>(byte);
            i += 2;
        } else {
            decoded += text[i];
        }
    }
    return decoded;
}

} // namespace

bool has_scheme(std::string_view text) {
    return equals_ignoring_case(trimmed(text).substr(0, mysql_scheme.size()), mysql_scheme);
}

std::string_view without_scheme(std::string_view text) {
    return trimmed(text).substr(has_scheme(text) ? mysql_scheme.size() : 0);
}

bool is_host(std::string_view text) {
    const auto is_name = [](std::string_view name) {
        constexpr std::size_t max_name = 255;
        return !name.empty() && name.size() <= max_name && name.front() != '-' && name.front() != '.' &&
               lowercase(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") == name.npos;
    };
    if (!text.contains(':'))
        return is_name(text);
    const auto zone = text.find('%');
    return IpAddress::parse(text.substr(0, zone)) && (zone == text.npos || is_name(text.substr(zone + 1)));
}

bool holds_password(std::string_view text) {
    if (const auto scheme_end = text.find("://"); scheme_end < text.find('@') && scheme_end == text.find(':'))
        text.remove_prefix(scheme_end + 3);
    const auto at = text.rfind('@');
    if (at != text.npos && text.substr(0, at).contains(':'))
        return true;
    const auto parameters = lowercase(text.substr(std::min(text.find_first_of("?,;"), text.size())));
    return parameters.contains("password=") || parameters.contains("pwd=") || parameters.contains(",p=");
}

UsageError password_refusal() {
    return UsageError(
        "A password in an argument can be read by every user of this machine, so it is refused.\n"
        "Use --password alone to be asked, or ~/.my.cnf, --defaults-file, --login-path, MYSQL_PWD "
        "or a saved server.");
}

ServerAddress parse_server_address(std::string_view text) {
    if (holds_password(text))
        throw password_refusal();
    // What follows a colon may be a password whose "@host" was forgotten, so it is never quoted.
    const auto mistake = [](std::string_view reason) {
        return UsageError(fmt::format(
            "{} A server is written [user@]host[:port], as in ann@db1:3306 or [::1]:3306.", reason));
    };

    ServerAddress address;
    auto rest = without_scheme(text);
    if (rest.contains("://"))
        throw mistake("The only scheme is mysql://.");
    if (const auto at = rest.substr(0, rest.find('/')).rfind('@'); at != rest.npos) {
        address.user = has_scheme(text) ? percent_decoded(rest.substr(0, at)) : rest.substr(0, at);
        rest.remove_prefix(at + 1);
    }
    if (rest.starts_with('/') && rest.size() > 1) {
        address.socket = address.text = rest;
        return address;
    }
    if (rest.ends_with('/'))
        rest.remove_suffix(1);
    if (rest.find_first_of("/?") != rest.npos)
        throw mistake("An address takes no database name or parameters.");
    address.text = rest;

    auto host = rest;
    const bool bracketed = rest.starts_with('[');
    if (const auto colon = rest.rfind(':');
        bracketed ? rest.contains("]:") : std::ranges::count(rest, ':') == 1) {
        host = rest.substr(0, colon);
        address.port = parse_number<std::uint16_t>(rest.substr(colon + 1));
        if (address.port.value_or(0) == 0)
            throw mistake(fmt::format("The port after \"{}\" is not a number from 1 to 65535.", host));
    }
    if (bracketed && host.ends_with(']'))
        host = host.substr(1, host.size() - 2);
    if (host.empty())
        throw mistake("The host is missing.");
    if (!is_host(host))
        throw mistake(host.contains(':')
                          ? "That is no IPv6 address."
                          : fmt::format("\"{}\" is neither a host nor the name of a saved server.", host));
    address.host = host;
    return address;
}

} // namespace relaylens::monitor
