#include "models/base/ip_address.h"

#include <arpa/inet.h>

#include <string>

namespace relaylens {

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
    const auto spelled = (text.contains(':') ? "" : "::ffff:") + std::string(text);
    IpAddress address;
    const bool has_all_parts = text.contains(':') || text.contains('.');
    if (!has_all_parts || text.contains('\0') ||
        ::inet_pton(AF_INET6, spelled.c_str(), address.bytes.data()) != 1)
        return std::nullopt;
    return address;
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
