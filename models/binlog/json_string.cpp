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

char* write_escaped(char* out, unsigned char byte) {
    if (byte >= ' ' && byte != '"' && byte != '\\') {
        *out = static_cast<char>(byte);
        return out + 1;
    }
    *out++ = '\\';
    constexpr std::string_view named = "\"\\\b\f\n\r\t";
    if (const auto index = named.find(static_cast<char>(byte)); index != std::string_view::npos) {
        *out = "\"\\bfnrt"[index];
        return out + 1;
    }
    out = std::copy_n(byte < 0x10 ? "u000" : "u001", 4, out);
    *out = "0123456789abcdef"[byte & 15];
    return out + 1;
}

[[gnu::noinline]] void write_any_string(TextBuffer& out, std::string_view text) {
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

bool write_if_plain(TextBuffer& out, std::string_view text) {
    if (text.size() > piece_size || any_byte(text, is_special_or_not_ascii))
        return false;
    char* next = out.room(text.size() + 2);
    *next++ = '"';
    next = std::ranges::copy(text, next).out;
    *next++ = '"';
    out.advance_to(next);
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
                next = std::ranges::copy(block, next).out;
                continue;
            }
            for (const char byte : block)
                next = write_escaped(next, byte);
        }
        out.advance_to(next);
    }
}

void write_json_string(TextBuffer& out, std::string_view text) {
    if (!write_if_plain(out, text))
        write_any_string(out, text);
}

bool write_json_string_if_utf8(TextBuffer& out, std::string_view text) {
    if (write_if_plain(out, text))
        return true;
    if (!simdutf::validate_utf8(text.data(), text.size()))
        return false;
    out.append('"');
    write_json_characters(out, text);
    out.append('"');
    return true;
}

} // namespace relaylens::binlog
