#include "models/binlog/code_page.h"

#include <iconv.h>

#include <algorithm>

namespace relaylens::binlog {
namespace {

iconv_t open_iconv(const char* name) {
    iconv_t descriptor = ::iconv_open("UTF-32LE", name);
    if (reinterpret_cast<std::intptr_t>(descriptor) == -1)
        throw Error(std::string("This system's iconv cannot read the character set ") + name);
    return descriptor;
}

} // namespace

CodePage::CodePage(const char* iconv_name, unsigned width, std::span<const Correction> corrections)
    : width_(width), corrections_(corrections), iconv_(open_iconv(iconv_name), ::iconv_close),
      short_codes_(width == 1 ? 0x100 : 0x10000, no_character) {
    for (unsigned first = 0; first < 0x100; ++first) {
        char encoded[] = {static_cast<char>(first), 0};
        short_codes_[first] = look_up({encoded, 1});
        if (width == 1 || short_codes_[first] != no_character)
            continue;
        for (unsigned second = 0; second < 0x100; ++second) {
            encoded[1] = static_cast<char>(second);
            short_codes_[first << 8 | second] = look_up({encoded, 2});
        }
    }
}

Character CodePage::read_long(Bytes text) const {
    if (width_ == 2 || text.size() < width_)
        return {};
    return {look_up(text.substr(0, width_)), width_};
}

char32_t CodePage::look_up(Bytes encoded) const {
    const auto number = static_cast<std::uint32_t>(big_endian(encoded));
    const auto run = std::ranges::lower_bound(corrections_, number, {}, &Correction::last);
    if (run != corrections_.end() && run->first <= number)
        return run->first_code == no_character ? no_character : run->first_code + (number - run->first);

    char32_t code = no_character;
    auto* in = const_cast<char*>(encoded.data());
    auto* out = reinterpret_cast<char*>(&code);
    std::size_t in_left = encoded.size(), out_left = sizeof code;
    const std::lock_guard lock(iconv_mutex_);
    ::iconv(iconv_.get(), &in, &in_left, &out, &out_left);
    return in_left == 0 ? code : no_character;
}

} // namespace relaylens::binlog
