#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace relaylens {

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view ascii);
bool equals_ignoring_case(std::string_view left, std::string_view right);

/// The trimmed parts between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The number, if it is the whole of `text` and fits.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Text that cannot steer a terminal: control characters and invalid UTF-8 become visible escapes.
std::string printable(std::string_view text);

/// "db1:3306" or "[::1]:3306"
std::string host_and_port(std::string_view host, std::uint16_t port);

/// "8,214"
std::string format_count(std::uint64_t count);
/// "1 row", "8,214 rows"
std::string format_count(std::uint64_t count, std::string_view noun);
/// "512 B", "1.5 KB", "184 MB", in powers of 1024.
std::string format_bytes(std::uint64_t bytes);

} // namespace relaylens
