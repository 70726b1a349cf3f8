#include "models/gtid/gtid.h"

#include <fmt/format.h>

#include <charconv>

namespace relaylens::gtid {
namespace {

constexpr bool dash_precedes(std::size_t byte) {
    return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

} // namespace

std::optional<Uuid> Uuid::parse(std::string_view text) {
    const bool dashed = text.size() == 36;
    if (!dashed && text.size() != 32)
        return std::nullopt;
    Uuid uuid;
    const char* next = text.begin();
    for (std::size_t i = 0; i < uuid.bytes.size(); ++i, next += 2) {
        if (dashed && dash_precedes(i) && *next++ != '-')
            return std::nullopt;
        if (std::from_chars(next, next + 2, uuid.bytes[i], 16).ptr != next + 2)
            return std::nullopt;
    }
    return uuid;
}

std::string Uuid::text() const {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string out;
    out.reserve(36);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        if (dash_precedes(i))
            out += '-';
        out += digits[bytes[i] >> 4];
        out += digits[bytes[i] & 15];
    }
    return out;
}

std::string Origin::text() const {
    return tag.empty() ? uuid.text() : uuid.text() + ':' + tag;
}

std::string Gtid::text() const {
    return fmt::format("{}:{}", origin.text(), number);
}

} // namespace relaylens::gtid
