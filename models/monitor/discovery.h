#pragma once

#include "models/base/ip_address.h"
#include "models/monitor/server_definition.h"

#include <map>
#include <vector>

// Any replica can claim any address, so credentials go only where the user has allowed them to.
namespace relaylens::monitor {

/// `*.db.example.com`, `db-??`, `10.0.3.*`, `10.0.0.0/16` or `[fd00::/8]`, each with an optional `:port`
/// in which wildcards work too.
class AddressPattern {
public:
    /// Throws UsageError.
    explicit AddressPattern(std::string_view text);

    bool matches(std::string_view host, std::uint16_t port) const;
    const std::string& text() const { return text_; }
    bool operator==(const AddressPattern&) const = default;

private:
    bool matches_host(std::string_view host) const;

    std::string text_;
    std::string host_;
    std::string port_ = "*";
    std::optional<IpAddress> network_;
    unsigned network_bits_ = 128;
};

struct DiscoveryRules {
    std::vector<AddressPattern> allowed;
    /// From a claimed "host:port" to the address at which the user says that server really is.
    std::map<std::string, std::string> corrections;

    bool operator==(const DiscoveryRules&) const = default;
};

/// How to log in to a server that `witness` names: with the witness's account, TLS choices and bastion, at
/// the corrected address if there is one. Call it when the user asks to connect. Throws UsageError if the
/// claim is no address.
ServerDefinition define_seen_server(const ServerDefinition& witness, std::string_view host,
                                    std::uint16_t port, const DiscoveryRules& rules);

/// The same without the user's asking: empty unless a pattern allows the address or the user has corrected
/// it.
std::optional<ServerDefinition> discover_server(const ServerDefinition& witness, std::string_view host,
                                                std::uint16_t port, const DiscoveryRules& rules);

} // namespace relaylens::monitor
