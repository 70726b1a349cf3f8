#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace relaylens {

/// An IPv6 address, or an IPv4 address in its mapped form, ::ffff:a.b.c.d.
struct IpAddress {
    std::array<std::uint8_t, 16> bytes{};

    /// Only the standard spellings: not "127.1" or "0x7f.0.0.1".
    static std::optional<IpAddress> parse(std::string_view text);

    bool is_loopback() const;
    /// Whether the first `bits` of the 128 are the same.
    bool shares_prefix(const IpAddress& other, unsigned bits) const;
    bool operator==(const IpAddress&) const = default;
};

} // namespace relaylens
