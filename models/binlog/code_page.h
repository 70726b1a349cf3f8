#pragma once

#include "models/binlog/cursor.h"

#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace relaylens::binlog {

constexpr char32_t no_character = 0xFFFFFFFF;

struct Character {
    char32_t code = no_character;
    unsigned size = 0; ///< Of its encoded form.
};

/// A run of encoded characters, as big-endian numbers, that the server reads otherwise than iconv does.
struct Correction {
    std::uint32_t first;
    std::uint32_t last;
    char32_t first_code; ///< The others count up from it, unless it is `no_character`.
};

std::span<const Correction> corrections_for(std::string_view charset);

/// Maps a character set to Unicode as the server does. Any thread may read it.
class CodePage {
public:
    CodePage(const char* iconv_name, unsigned width, std::span<const Correction> corrections);

    /// The character that `text`, which is not empty, starts with.
    Character read(Bytes text) const {
        const auto code = short_codes_[static_cast<std::uint8_t>(text[0])];
        if (code != no_character)
            return {code, 1};
        if (width_ == 1 || text.size() < 2)
            return {};
        const auto pair = short_codes_[big_endian({text.data(), 2})];
        return pair != no_character ? Character{pair, 2} : read_long(text);
    }

private:
    Character read_long(Bytes text) const;
    char32_t look_up(Bytes encoded) const;

    unsigned width_;
    std::span<const Correction> corrections_;
    std::unique_ptr<void, int (*)(void*)> iconv_;
    mutable std::mutex iconv_mutex_;
    /// Of all characters of one or two bytes, since iconv is slow to call.
    std::vector<char32_t> short_codes_;
};

} // namespace relaylens::binlog
