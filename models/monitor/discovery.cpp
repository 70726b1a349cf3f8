#include "models/monitor/discovery.h"

#include "models/base/text.h"
#include "models/monitor/server_address.h"
#include "models/platform/strings.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::monitor {
namespace {

bool consists_of(std::string_view text, std::string_view characters) {
    return !text.empty() && text.find_first_not_of(characters) == text.npos;
}

const std::string* find_correction(const DiscoveryRules& rules, std::string_view host, std::uint16_t port) {
    const auto found = rules.corrections.find(host_and_port(host, port));
    return found == rules.corrections.end() ? nullptr : &found->second;
}

} // namespace

AddressPattern::AddressPattern(std::string_view text) : text_(trimmed(text)), host_(lowercase(text_)) {
    const auto mistake = [&] {
        return UsageError(fmt::format(
            "\"{}\" is no address pattern. Examples: *.db.example.com, db-??:3306, 10.0.3.*, 10.0.0.0/16.",
            text_));
    };
    if (host_.contains("]:") || std::ranges::count(host_, ':') == 1) {
        const auto colon = host_.rfind(':');
        port_ = host_.substr(colon + 1);
        host_.resize(colon);
    }
    if (host_.starts_with('['))
        std::erase_if(host_, [](char c) { return c == '[' || c == ']'; });

    const auto slash = host_.find('/');
    network_ = IpAddress::parse(host_.substr(0, slash));
    if (network_ && slash != host_.npos) {
        const auto bits = parse_number<std::uint8_t>(host_.substr(slash + 1));
        if (!bits)
            throw mistake();
        network_bits_ = *bits + (host_.contains(':') ? 0 : 96);
    }
    if (network_bits_ > 128 || !consists_of(port_, "0123456789*?") ||
        (!network_ && !consists_of(host_, "abcdefghijklmnopqrstuvwxyz0123456789.-_*?")))
        throw mistake();
}

bool AddressPattern::matches(std::string_view host, std::uint16_t port) const {
    return port != 0 && is_host(host) && matches_wildcard(port_, std::to_string(port)) &&
           matches_host(lowercase(host));
}

bool AddressPattern::matches_host(std::string_view host) const {
    if (host_ == "*")
        return true;
    const auto ip = IpAddress::parse(host);
    if (network_)
        return ip && ip->shares_prefix(*network_, network_bits_);
    // 10.0.* must not let in 10.0.example.net, nor db* let in db.example.net.
    if (consists_of(host_, "0123456789.*?"))
        return ip && !host.contains(':') && matches_wildcard(host_, host);
    const bool domain_is_fixed =
        host_.contains('.') && host_.find_first_of("*?", host_.rfind('.')) == host_.npos;
    return !ip && matches_wildcard(host_, host) &&
           (domain_is_fixed || std::ranges::count(host, '.') == std::ranges::count(host_, '.'));
}

ServerDefinition define_seen_server(const ServerDefinition& witness, std::string_view host,
                                    std::uint16_t port, const DiscoveryRules& rules) {
    const auto* correction = find_correction(rules, host, port);
    if (!correction && (!is_host(host) || port == 0))
        throw UsageError(fmt::format("\"{}\" is no address to connect to. Correct it first.",
                                     printable(host_and_port(host, port))));
    const auto address = parse_server_address(correction ? *correction : host_and_port(host, port));

    ServerDefinition server{.address = address.text, .connection = witness.connection};
    server.connection.host = address.host;
    server.connection.port = address.port.value_or(port == 0 ? mysql::ConnectionOptions().port : port);
    server.connection.socket = address.socket;
    if (!address.user.empty())
        server.connection.user = address.user;
    return server;
}

std::optional<ServerDefinition> discover_server(const ServerDefinition& witness, std::string_view host,
                                                std::uint16_t port, const DiscoveryRules& rules) {
    const auto allows = [&](const AddressPattern& pattern) { return pattern.matches(host, port); };
    if (!find_correction(rules, host, port) && std::ranges::none_of(rules.allowed, allows))
        return std::nullopt;
    return define_seen_server(witness, host, port, rules);
}

} // namespace relaylens::monitor
