#include "models/binlog/charset.h"

#include "models/base/utf8.h"
#include "models/binlog/code_page.h"

#include <simdutf.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>

namespace relaylens::binlog {
namespace {

using enum Charset::Encoding;

constexpr Charset charsets[] = {
    {"binary", Binary, 1},
    {"utf8mb4", Utf8, 4},
    {"utf8mb3", Utf8, 3},
    {"ucs2", Ucs2, 2},
    {"utf16", Utf16, 4},
    {"utf16le", Utf16Le, 4},
    {"utf32", Utf32, 4},
    {"armscii8", Mapped, 1, "ARMSCII-8"},
    {"ascii", Mapped, 1, "ASCII"},
    {"big5", Mapped, 2, "BIG5"},
    {"cp1250", Mapped, 1, "CP1250"},
    {"cp1251", Mapped, 1, "CP1251"},
    {"cp1256", Mapped, 1, "CP1256"},
    {"cp1257", Mapped, 1, "CP1257"},
    {"cp850", Mapped, 1, "CP850"},
    {"cp852", Mapped, 1, "CP852"},
    {"cp866", Mapped, 1, "CP866"},
    {"cp932", Mapped, 2, "CP932"},
    {"dec8", Mapped, 1, "ISO-8859-1"},
    {"eucjpms", Mapped, 3, "EUC-JP"},
    {"euckr", Mapped, 2, "UHC"},
    {"gb18030", Mapped, 4, "GB18030:2005"},
    {"gb2312", Mapped, 2, "GB2312"},
    {"gbk", Mapped, 2, "GBK"},
    {"geostd8", Mapped, 1, "GEORGIAN-PS"},
    {"greek", Mapped, 1, "ISO-8859-7"},
    {"hebrew", Mapped, 1, "ISO-8859-8"},
    {"hp8", Mapped, 1, "HP-ROMAN8"},
    {"keybcs2", Mapped, 1, "CP437"},
    {"koi8r", Mapped, 1, "KOI8-R"},
    {"koi8u", Mapped, 1, "KOI8-U"},
    {"latin1", Mapped, 1, "CP1252"},
    {"latin2", Mapped, 1, "ISO-8859-2"},
    {"latin5", Mapped, 1, "ISO-8859-9"},
    {"latin7", Mapped, 1, "ISO-8859-13"},
    {"macce", Mapped, 1, "MacCentralEurope"},
    {"macroman", Mapped, 1, "MACINTOSH"},
    {"sjis", Mapped, 2, "SJIS"},
    {"swe7", Mapped, 1, "ASCII"},
    {"tis620", Mapped, 1, "TIS-620"},
    {"ujis", Mapped, 3, "EUC-JP"},
};

/// The oldest collations were numbered in no order.
constexpr std::string_view early_collations[] = {
    "",        "big5",     "latin2",  "dec8",     "cp850",   "latin1",   "hp8",     "koi8r",   "latin1",
    "latin2",  "swe7",     "ascii",   "ujis",     "sjis",    "cp1251",   "latin1",  "hebrew",  "",
    "tis620",  "euckr",    "latin7",  "latin2",   "koi8u",   "cp1251",   "gb2312",  "greek",   "cp1250",
    "latin2",  "gbk",      "cp1257",  "latin5",   "latin1",  "armscii8", "utf8mb3", "cp1250",  "ucs2",
    "cp866",   "keybcs2",  "macce",   "macroman", "cp852",   "latin7",   "latin7",  "macce",   "cp1250",
    "utf8mb4", "utf8mb4",  "latin1",  "latin1",   "latin1",  "cp1251",   "cp1251",  "cp1251",  "macroman",
    "utf16",   "utf16",    "utf16le", "cp1256",   "cp1257",  "cp1257",   "utf32",   "utf32",   "utf16le",
    "binary",  "armscii8", "ascii",   "cp1250",   "cp1256",  "cp866",    "dec8",    "greek",   "hebrew",
    "hp8",     "keybcs2",  "koi8r",   "koi8u",    "utf8mb3", "latin2",   "latin5",  "latin7",  "cp850",
    "cp852",   "swe7",     "utf8mb3", "big5",     "euckr",   "gb2312",   "gbk",     "sjis",    "tis620",
    "ucs2",    "ujis",     "geostd8", "geostd8",  "latin1",  "cp932",    "cp932",   "eucjpms", "eucjpms",
    "cp1250"};

struct CollationRange {
    std::uint32_t first;
    std::uint32_t last;
    std::string_view charset;
};

constexpr CollationRange shared_ranges[] = {
    {101, 124, "utf16"},   {128, 159, "ucs2"},    {160, 183, "utf32"},  {192, 223, "utf8mb3"},
    {224, 247, "utf8mb4"}, {248, 250, "gb18030"}, {255, 323, "utf8mb4"}};
constexpr CollationRange mariadb_ranges[] = {
    {576, 607, "utf8mb3"}, {608, 639, "utf8mb4"},   {640, 671, "ucs2"},      {672, 703, "utf16"},
    {736, 767, "utf32"},   {2048, 2303, "utf8mb3"}, {2304, 2559, "utf8mb4"}, {2560, 2815, "ucs2"},
    {2816, 3071, "utf16"}, {3072, 3327, "utf32"}};

const Charset* find_in(std::span<const CollationRange> ranges, std::uint32_t id) {
    const auto found =
        std::ranges::find_if(ranges, [&](auto& range) { return range.first <= id && id <= range.last; });
    return found == ranges.end() ? nullptr : Charset::named(found->charset);
}

const CodePage& code_page_of(const Charset& charset, const char* iconv_name) {
    static std::array<std::once_flag, std::size(charsets)> made;
    static std::array<std::optional<CodePage>, std::size(charsets)> pages;
    const auto index = &charset - charsets;
    std::call_once(made[index], [&] {
        pages[index].emplace(iconv_name, charset.width(), corrections_for(charset.name()));
    });
    return *pages[index];
}

constexpr bool is_character(char32_t code) {
    return code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF);
}

Character read_fixed_width(Bytes text, unsigned width) {
    if (text.size() < width)
        return {};
    return {static_cast<char32_t>(big_endian(text.substr(0, width))), width};
}

template <std::endian Order>
[[gnu::always_inline]] inline Character read_utf16(Bytes text) {
    const auto unit_at = [&](std::size_t index) -> char32_t {
        const auto unit = load<std::uint16_t>(text.data() + index);
        return Order == std::endian::native ? unit : std::byteswap(unit);
    };
    if (text.size() < 2)
        return {};
    const auto first = unit_at(0);
    if (first >> 10 != 0xD800 >> 10 || text.size() < 4)
        return {first, 2};
    const auto second = unit_at(2);
    if (second >> 10 != 0xDC00 >> 10)
        return {};
    return {0x10000 + ((first & 0x3FF) << 10) + (second & 0x3FF), 4};
}

[[gnu::always_inline]] inline char* write_utf8(char* out, char32_t code) {
    if (code < 0x80) {
        *out = static_cast<char>(code);
        return out + 1;
    }
    const int tail = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = static_cast<char>(0xFF80 >> tail | code >> 6 * tail);
    for (int shift = 6 * (tail - 1); shift >= 0; shift -= 6)
        *out++ = static_cast<char>(0x80 | (code >> shift & 0x3F));
    return out;
}

bool convert_each(Bytes& text, std::string& utf8, std::size_t limit, auto read) {
    const auto start = utf8.size();
    const auto keep = text.size() - std::min(limit, text.size());
    bool valid = true;
    // No character set gives more than three bytes of UTF-8 for one of its own.
    utf8.resize_and_overwrite(start + 3 * (text.size() - keep) + 4, [&](char* buffer, std::size_t) {
        char* out = buffer + start;
        Bytes rest = text; // A copy can stay in registers.
        while (rest.size() > keep) {
            const Character character = read(rest);
            valid = is_character(character.code);
            if (!valid)
                break;
            out = write_utf8(out, character.code);
            rest.remove_prefix(character.size);
        }
        text = rest;
        return out - buffer;
    });
    return valid;
}

bool copy_utf8(Bytes& text, std::string& utf8, std::size_t limit) {
    auto size = std::min(limit, text.size());
    for (int extra = 0; extra < 3 && size < text.size() && continues_character(text[size]); ++extra)
        ++size;
    const auto result = simdutf::validate_utf8_with_errors(text.data(), size);
    utf8 += text.substr(0, result.count);
    text.remove_prefix(result.count);
    return result.error == simdutf::SUCCESS;
}

} // namespace

const Charset* Charset::of_collation(std::uint32_t id, bool written_by_mariadb) {
    // MariaDB numbers a NO PAD collation 1024 above its padded counterpart.
    if (written_by_mariadb && id / 1024 == 1)
        id -= 1024;
    if (id < std::size(early_collations))
        return named(early_collations[id]);
    const auto* shared = find_in(shared_ranges, id);
    return shared || !written_by_mariadb ? shared : find_in(mariadb_ranges, id);
}

const Charset* Charset::named(std::string_view name) {
    const auto* found = std::ranges::find(charsets, name == "utf8" ? "utf8mb3" : name, &Charset::name);
    return found == std::end(charsets) ? nullptr : found;
}

const Charset& Charset::binary() {
    return charsets[0];
}

bool Charset::extends_ascii() const {
    return encoding_ == Utf8 || (encoding_ == Mapped && name_ != "swe7");
}

bool Charset::with_reader(auto use) const {
    if (encoding_ == Utf16)
        return use([](Bytes text) { return read_utf16<std::endian::big>(text); });
    if (encoding_ == Utf16Le)
        return use([](Bytes text) { return read_utf16<std::endian::little>(text); });
    if (encoding_ != Mapped)
        return use([this](Bytes text) { return read_fixed_width(text, width_); });
    return use([&page = code_page_of(*this, iconv_name_)](Bytes text) { return page.read(text); });
}

bool Charset::convert(Bytes& text, std::string& utf8, std::size_t limit) const {
    if (is_binary())
        return text.empty();
    if (is_utf8())
        return copy_utf8(text, utf8, limit);
    return with_reader([&](auto read) { return convert_each(text, utf8, limit, read); });
}

bool Charset::accepts(Bytes text) const {
    if (is_binary())
        return text.empty();
    if (is_utf8())
        return simdutf::validate_utf8(text.data(), text.size());
    return with_reader([text](auto read) {
        for (Bytes rest = text; !rest.empty();) {
            const Character character = read(rest);
            if (!is_character(character.code))
                return false;
            rest.remove_prefix(character.size);
        }
        return true;
    });
}

} // namespace relaylens::binlog
