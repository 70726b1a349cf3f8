#include "models/recovery/literal.h"

#include "models/base/byte_scan.h"
#include "models/base/digits.h"
#include "models/base/sql_quoting.h"
#include "models/base/text.h"
#include "models/binlog/valid_utf8.h"

#include <algorithm>

namespace relaylens::recovery {
namespace {

ByteBlock is_control(ByteBlock block) {
    return ((block & ~0x1F) == 0) | (block == 0x7F);
}

/// U+0080 to U+009F, which some terminals obey.
bool has_upper_control(std::string_view utf8) {
    for (auto at = utf8.find('\xC2'); at != std::string_view::npos; at = utf8.find('\xC2', at + 1)) {
        if (static_cast<unsigned char>(utf8[at + 1]) < 0xA0)
            return true;
    }
    return false;
}

/// One that has no escape.
bool has_bare_control(std::string_view text) {
    return any_byte(text, [](ByteBlock block) {
        return is_control(block) & (block != '\n') & (block != '\r') & (block != '\t');
    });
}

bool can_be_quoted(std::string_view text) {
    return !has_bare_control(text) && binlog::is_valid_utf8(text) && !has_upper_control(text);
}

void write_escaped(TextBuffer& out, std::string_view text) {
    constexpr std::size_t width = sizeof(ByteBlock);
    while (!text.empty()) {
        // Copying more than is kept costs less than a copy of exact size.
        const auto block = text.substr(0, width);
        char* next = out.room(width + 1);
        block.size() == width ? std::memcpy(next, block.data(), width)
                              : std::memcpy(next, block.data(), block.size());
        const auto plain = first_byte(block, [](ByteBlock bytes) {
            return ((bytes & ~0x1F) == 0) | (bytes == '\\') | (bytes == '\'');
        });
        next += plain;
        text.remove_prefix(plain);
        if (plain < block.size()) {
            const char byte = block[plain];
            *next++ = '\\';
            *next++ = byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte == '\t' ? 't' : byte;
            text.remove_prefix(1);
        }
        out.advance_to(next);
    }
}

} // namespace

void write_bytes_literal(TextBuffer& out, std::string_view bytes) {
    out.append("X'");
    write_hex(out, bytes, HexCase::Upper);
    out.append('\'');
}

void write_text_literal(TextBuffer& out, std::string_view utf8) {
    const bool plain = !any_byte(utf8, [](ByteBlock block) {
        return (block < ' ') | (block == 0x7F) | (block == '\\') | (block == '\'');
    });
    if (!plain && !can_be_quoted(utf8)) {
        out.append("_utf8mb4 ");
        return write_bytes_literal(out, utf8);
    }
    out.append('\'');
    plain ? out.append(utf8) : write_escaped(out, utf8);
    out.append('\'');
}

void write_long_text_literal(TextBuffer& out, const std::function<void(TextBuffer&)>& produce) {
    const auto for_each_piece = [&](TextBuffer::Drain use) {
        TextBuffer pieces(long_value_size, std::move(use));
        produce(pieces);
        pieces.flush();
    };
    bool quoted = true;
    // A piece may end inside a character, so each that starts like an upper control counts as one.
    for_each_piece([&](std::string_view piece) {
        quoted = quoted && !has_bare_control(piece) && !piece.contains('\xC2');
    });
    out.append(quoted ? "'" : "_utf8mb4 X'");
    for_each_piece([&](std::string_view piece) {
        quoted ? write_escaped(out, piece) : write_hex(out, piece, HexCase::Upper);
    });
    out.append('\'');
}

void write_double_literal(TextBuffer& out, double number) {
    char* start = out.room(max_number_size);
    char* end = write_shortest(start, number);
    out.advance_to(std::find(start, end, 'e') == end ? std::copy_n("e0", 2, end) : end);
}

std::string script_name(std::string_view name) {
    if (any_byte(name, is_control) || !can_be_quoted(name))
        throw Inexact("the name " + printable(name) +
                      " has characters that the mysql client would not pass on");
    return sql_name(name);
}

} // namespace relaylens::recovery
