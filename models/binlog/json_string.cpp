#include "models/binlog/json_string.h"

#include "models/base/byte_scan.h"

#include <simdutf.h>

#include <algorithm>

namespace relaylens::binlog {
namespace {

/// Bounds the room asked for at once.
constexpr std::size_t piece_size = 1 << 13;

ByteBlock is_special_or_not_ascii(ByteBlock block) {
    return (block < ' ') | (block == '"') | (block == '\\');
}

ByteBlock is_special(ByteBlock block) {
    return ((block & ~0x1F) == 0) | (block == '"') | (block == '\\');
}

[[gnu::always_inline]] inline char* write_escaped(char* out, unsigned char byte) {
    if (byte >= ' ' && byte != '"' && byte != '\\') {
        *out = static_cast<char>(byte);
        return out + 1;
    }
    *out++ = '\\';
    if (byte >= ' ') {
        *out = static_cast<char>(byte);
        return out + 1;
    }
    constexpr std::string_view named = "\b\f\n\r\t";
    if (const auto index = named.find(static_cast<char>(byte)); index != std::string_view::npos) {
        *out = "bfnrt"[index];
        return out + 1;
    }
    out = std::copy_n(byte < 0x10 ? "u000" : "u001", 4, out);
    *out = "0123456789abcdef"[byte & 15];
    return out + 1;
}

void write_with_replacements(TextBuffer& out, std::string_view text) {
    out.append('"');
    for (;;) {
        const auto valid = simdutf::validate_utf8_with_errors(text.data(), text.size()).count;
        write_json_characters(out, text.substr(0, valid));
        if (valid == text.size())
            break;
        out.append("\\ufffd");
        text.remove_prefix(valid + 1);
    }
    out.append('"');
}

/// Calling memcpy costs more than copying a few bytes does.
[[gnu::always_inline]] inline char* copy_short(char* out, std::string_view text) {
    const std::size_t size = text.size();
    const auto copy_ends = [&](std::size_t width) {
        std::memcpy(out, text.data(), width);
        std::memcpy(out + size - width, text.data() + size - width, width);
    };
    if (size > 32)
        std::memcpy(out, text.data(), size);
    else if (size >= 16)
        copy_ends(16);
    else if (size >= 8)
        copy_ends(8);
    else if (size >= 4)
        copy_ends(4);
    else if (size >= 2)
        copy_ends(2);
    else if (size == 1)
        *out = text[0];
    return out + size;
}

/// For text that needs no escapes.
[[gnu::always_inline]] inline void write_in_quotes(TextBuffer& out, std::string_view text) {
    char* next = out.room(text.size() + 2);
    *next = '"';
    next = copy_short(next + 1, text);
    *next = '"';
    out.advance_to(next + 1);
}

[[gnu::always_inline]] inline bool write_if_plain(TextBuffer& out, std::string_view text) {
    if (text.size() > piece_size || any_byte(text, is_special_or_not_ascii))
        return false;
    write_in_quotes(out, text);
    return true;
}

bool write_if_valid(TextBuffer& out, std::string_view text) {
    if (!simdutf::validate_utf8(text.data(), text.size()))
        return false;
    if (text.size() <= piece_size && !any_byte(text, is_special)) {
        write_in_quotes(out, text);
    } else {
        out.append('"');
        write_json_characters(out, text);
        out.append('"');
    }
    return true;
}

} // namespace

void write_json_characters(TextBuffer& out, std::string_view utf8) {
    for (; !utf8.empty(); utf8.remove_prefix(std::min(piece_size, utf8.size()))) {
        const auto piece = utf8.substr(0, piece_size);
        char* next = out.room(6 * piece.size());
        for (std::size_t start = 0; start < piece.size(); start += sizeof(ByteBlock)) {
            const auto block = piece.substr(start, sizeof(ByteBlock));
            if (!any_byte(block, is_special)) {
                next = copy_short(next, block);
                continue;
            }
            for (const char byte : block)
                next = write_escaped(next, byte);
        }
        out.advance_to(next);
    }
}

void write_json_string(TextBuffer& out, std::string_view text) {
    if (!write_if_plain(out, text) && !write_if_valid(out, text))
        write_with_replacements(out, text);
}

bool write_json_string_if_utf8(TextBuffer& out, std::string_view text) {
    return write_if_plain(out, text) || write_if_valid(out, text);
}

} // namespace relaylens::binlog
