#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace relaylens {

/// `pattern` is a shell's: *, ?, [a-z], and a backslash to escape.
bool matches_wildcard(std::string_view pattern, std::string_view text);

/// Compares runs of digits as numbers: db2 comes before db10.
bool natural_less(const std::string& left, const std::string& right);

std::optional<std::array<std::uint8_t, 16>> parse_ipv6(const std::string& text);

} // namespace relaylens
