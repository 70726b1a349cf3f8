#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace relaylens {

constexpr bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

inline std::size_t count_characters(std::string_view utf8) {
    return utf8.size() - std::ranges::count_if(utf8, continues_character);
}

/// The first `max_bytes`, less any character that they would cut.
inline std::string_view whole_characters(std::string_view utf8, std::size_t max_bytes) {
    while (max_bytes > 0 && max_bytes < utf8.size() && continues_character(utf8[max_bytes]))
        --max_bytes;
    return utf8.substr(0, max_bytes);
}

/// The same, followed by an ellipsis if anything is left out.
inline std::string beginning_of(std::string_view utf8, std::size_t max_bytes) {
    return std::string(whole_characters(utf8, max_bytes)) + (utf8.size() > max_bytes ? "…" : "");
}

} // namespace relaylens
