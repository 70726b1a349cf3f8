#include "models/base/ip_address.h"

#include "models/platform/strings.h"

#include <string>

namespace relaylens {

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
    const auto spelled = (text.contains(':') ? "" : "::ffff:") + std::string(text);
    const bool has_all_parts = text.contains(':') || text.contains('.');
    const auto parsed = has_all_parts && !text.contains('\0') ? parse_ipv6(spelled) : std::nullopt;
    return parsed ? std::optional(IpAddress{*parsed}) : std::nullopt;
}

bool IpAddress::is_loopback() const {
    return *this == parse("::1") || shares_prefix(*parse("127.0.0.0"), 96 + 8);
}

bool IpAddress::shares_prefix(const IpAddress& other, unsigned bits) const {
    for (unsigned bit = 0; bit < bits; ++bit) {
        if ((bytes.at(bit / 8) ^ other.bytes.at(bit / 8)) & (0x80 >> bit % 8))
            return false;
    }
    return true;
}

} // namespace relaylens
