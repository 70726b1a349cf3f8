#include "models/report/changes/text_value.h"

#include "models/base/byte_scan.h"
#include "models/base/text.h"
#include "models/base/utf8.h"
#include "models/binlog/scalar_literal.h"
#include "models/binlog/value_text.h"

#include <fmt/format.h>
#include <simdutf.h>

namespace relaylens::report {
namespace {

/// In UTF-8, 0xC2 leads the C1 controls.
ByteBlock may_be_control(ByteBlock block) {
    return ((block & ~0x1F) == 0) | (block == 0x7F) | (block == static_cast<signed char>(0xC2));
}

ByteBlock is_quote_or_backslash(ByteBlock block) {
    return (block == '\'') | (block == '\\');
}

void write_quoted_text(TextBuffer& out, std::string_view utf8) {
    out.append('\'');
    if (!any_byte(utf8,
                  [](ByteBlock block) { return may_be_control(block) | is_quote_or_backslash(block); })) {
        out.append(utf8);
    } else {
        for (auto found = utf8.find_first_of("'\\"); found != utf8.npos; found = utf8.find_first_of("'\\")) {
            write_printable(out, utf8.substr(0, found));
            out.append('\\');
            out.append(utf8[found]);
            utf8.remove_prefix(found + 1);
        }
        write_printable(out, utf8);
    }
    out.append('\'');
}

void write_cut_value(TextBuffer& out, const binlog::Value& value) {
    const std::string text = display_text(value, max_text_value);
    write_printable(out, text);
    if (text.size() > max_text_value - 4 && text.ends_with("…"))
        out.append(fmt::format(" ({} stored)", format_bytes(value.data.size())));
}

} // namespace

void write_text_value(TextBuffer& out, const binlog::Value& value, std::string& scratch) {
    if (value.null())
        return out.append("NULL");
    if (is_scalar(value.column->kind) && !value.ambiguous())
        return binlog::write_scalar_literal(out, value);
    const auto text = value.data.size() <= max_text_value ? text_of(value, scratch) : std::nullopt;
    return text ? write_quoted_text(out, *text) : write_cut_value(out, value);
}

void write_printable(TextBuffer& out, std::string_view text) {
    if (!any_byte(text, [](ByteBlock block) { return (block < ' ') | (block == 0x7F); }) ||
        (!any_byte(text, may_be_control) && simdutf::validate_utf8(text.data(), text.size())))
        return out.append(text);
    // In pieces that end between characters, so that a huge statement is not held twice.
    constexpr std::size_t piece_size = 64 << 10;
    while (!text.empty()) {
        std::size_t size = std::min(text.size(), piece_size);
        for (int more = 0; more < 3 && size < text.size() && continues_character(text[size]); ++more)
            ++size;
        out.append(printable(text.substr(0, size)));
        text.remove_prefix(size);
    }
}

} // namespace relaylens::report
