#include "models/base/text.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace relaylens {
namespace {

char lowercase_letter(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

void append_without_controls(std::string& out, std::string_view utf8) {
    for (std::size_t i = 0; i < utf8.size(); ++i) {
        const auto byte = static_cast<unsigned char>(utf8[i]);
        if (byte == '\n')
            out += "\\n";
        else if (byte == '\t')
            out += "\\t";
        else if (byte < 0x20 || byte == 0x7f)
            out += fmt::format("\\x{:02x}", byte);
        else if (byte == 0xc2 && static_cast<unsigned char>(utf8[i + 1]) < 0xa0) // C1 controls
            out += fmt::format("\\u{:04x}", static_cast<unsigned char>(utf8[++i]));
        else
            out += utf8[i];
    }
}

} // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const auto first = text.find_first_not_of(blanks);
    return first == text.npos ? text.substr(0, 0)
                              : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lowercase(std::string_view ascii) {
    std::string result(ascii);
    std::ranges::transform(result, result.begin(), lowercase_letter);
    return result;
}

bool equals_ignoring_case(std::string_view left, std::string_view right) {
    return std::ranges::equal(left, right, {}, lowercase_letter, lowercase_letter);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (const auto range : std::views::split(text, separator)) {
        if (const auto part = trimmed(std::string_view(range)); !part.empty())
            parts.push_back(part);
    }
    return parts;
}

std::string printable(std::string_view text) {
    std::string out;
    out.reserve(text.size());
    while (!text.empty()) {
        const auto valid = simdutf::validate_utf8_with_errors(text.data(), text.size()).count;
        append_without_controls(out, text.substr(0, valid));
        if (valid == text.size())
            break;
        out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[valid]));
        text.remove_prefix(valid + 1);
    }
    return out;
}

std::string host_and_port(std::string_view host, std::uint16_t port) {
    return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

std::string format_count(std::uint64_t count) {
    return fmt::format("{}", fmt::group_digits(count));
}

std::string format_count(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_bytes(std::uint64_t bytes) {
    constexpr std::array units{"B", "KB", "MB", "GB", "TB"};
    auto size = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; size >= 1000 && unit + 1 < units.size(); ++unit)
        size /= 1024;
    return fmt::format("{:.{}f} {}", size, unit > 0 && size < 9.95 ? 1 : 0, units[unit]);
}

} // namespace relaylens
