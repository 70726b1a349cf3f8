#include "models/findings/readiness/cdc_account.h"

#include "models/base/error.h"
#include "models/base/ip_address.h"
#include "models/base/sql_quoting.h"
#include "models/base/text.h"
#include "models/platform/strings.h"
#include "models/sql/lexer.h"

#include <algorithm>
#include <bit>

namespace relaylens::readiness {
namespace {

constexpr std::size_t max_account = 1024;

bool is_quote(char character) {
    return character == '\'' || character == '"' || character == '`';
}

/// Takes a quoted name off the front of `text`. Empty if the quote is never closed.
std::optional<std::string> take_quoted(std::string_view& text) {
    sql::Lexer lexer(text, {sql::Mode::Backslash::Ordinary});
    const sql::Token name = lexer.next();
    text = trimmed(text.substr(name.text.size()));
    return name.unclosed ? std::nullopt : std::optional(lexer.unquoted(name));
}

std::optional<AccountName> read_account_name(std::string_view text) {
    std::optional<std::string> user;
    if (!text.empty() && is_quote(text.front())) {
        user = take_quoted(text);
    } else {
        const auto at = std::min(text.rfind('@'), text.size());
        user = trimmed(text.substr(0, at));
        text.remove_prefix(at);
    }
    if (!user || user->empty())
        return std::nullopt;
    if (text.empty())
        return AccountName{*user};
    if (text.front() != '@')
        return std::nullopt;
    text = trimmed(text.substr(1));
    if (text.empty())
        return std::nullopt;
    if (!is_quote(text.front()))
        return AccountName{*user, lowercase(text)};
    const auto host = take_quoted(text);
    if (!host || !text.empty() || host->contains('@'))
        return std::nullopt;
    return AccountName{*user, lowercase(*host)};
}

/// `network` is "10.0.0.0/8" or "10.0.0.0/255.0.0.0".
bool network_admits(std::string_view network, std::string_view host) {
    constexpr unsigned v4_prefix = 96;
    const auto slash = network.find('/');
    const auto base = IpAddress::parse(network.substr(0, slash));
    const auto address = IpAddress::parse(host);
    auto bits = parse_number<unsigned>(network.substr(slash + 1));
    if (const auto mask = IpAddress::parse(network.substr(slash + 1))) {
        bits = 0;
        for (const auto byte : std::span(mask->bytes).last(4))
            *bits += static_cast<unsigned>(std::popcount(byte));
    }
    return base && address && bits && *bits <= 32 && base->shares_prefix(*address, v4_prefix + *bits);
}

bool host_admits(const std::string& pattern, const std::string& host) {
    if (pattern.contains('/'))
        return network_admits(pattern, host);
    std::string glob;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] == '%' || pattern[at] == '_')
            glob += pattern[at] == '%' ? '*' : '?';
        else
            glob += {'\\', pattern[at] == '\\' && at + 1 < pattern.size() ? pattern[++at] : pattern[at]};
    }
    return pattern.empty() || matches_wildcard(lowercase(glob), lowercase(host));
}

} // namespace

AccountName AccountName::parse(std::string_view typed) {
    if (typed.size() > max_account)
        throw UsageError("The account's name is longer than any that a server allows");
    const auto name =
        printable(trimmed(typed)) == trimmed(typed) ? read_account_name(trimmed(typed)) : std::nullopt;
    if (!name)
        throw UsageError("\"" + printable(typed) +
                         "\" is no account: write it as debezium, debezium@10.0.0.5 or 'debezium'@'%'");
    return *name;
}

std::string AccountName::text() const {
    return host ? sql_account(user + '@' + *host) : user;
}

std::vector<std::string> hosts_meant(const AccountName& name, std::vector<std::string> hosts) {
    if (!name.host)
        return hosts;
    const auto is_spelled = [&](const std::string& host) { return equals_ignoring_case(host, *name.host); };
    if (const auto spelled = std::ranges::find_if(hosts, is_spelled); spelled != hosts.end())
        return {*spelled};
    std::erase_if(hosts, [&](const std::string& host) { return !host_admits(host, *name.host); });
    if (hosts.empty())
        return {};
    // The later its first wildcard, the more specific a host is.
    return {std::ranges::max(hosts, {}, [](const std::string& host) {
        return std::pair(host.empty() ? 0 : host.find_first_of("%_"), host.size());
    })};
}

} // namespace relaylens::readiness
