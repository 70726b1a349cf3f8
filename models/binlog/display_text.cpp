#include "models/base/digits.h"
#include "models/base/utf8.h"
#include "models/binlog/geometry.h"
#include "models/binlog/json.h"
#include "models/binlog/value_text.h"

#include <fmt/format.h>

#include <utility>

namespace relaylens::binlog {
namespace {

void write_bytes(TextBuffer& out, Bytes bytes) {
    out.append("0x");
    write_hex(out, bytes, HexCase::Upper);
}

void write_diffs(TextBuffer& out, Bytes diffs) {
    std::string_view separator;
    for (const auto& diff : parse_json_diffs(diffs)) {
        out.append(fmt::format("{}{} {}", std::exchange(separator, "; "), diff.operation_name(), diff.path));
        if (diff.operation == JsonDiff::Operation::Remove)
            continue;
        out.append(" = ");
        write_json(out, JsonNode::root(diff.document), JsonSpacing::AsServer);
    }
}

void write_string(TextBuffer& out, const Value& value, std::size_t limit) {
    const Charset* charset = value.column->charset ? value.column->charset : Charset::named("utf8mb4");
    // A character takes at most four bytes, so this much fills the limit.
    const auto enough = limit < value.data.size() / 4 ? 4 * limit + 4 : value.data.size();
    std::string text;
    if (auto rest = value.data; charset->convert(rest, text, enough))
        out.append(text);
    else
        write_bytes(out, value.data);
}

void write_present(TextBuffer& out, const Value& value, std::size_t limit) {
    switch (value.column->kind) {
    case ValueKind::String: return write_string(out, value, limit);
    case ValueKind::Json: return write_json(out, JsonNode::root(value.data), JsonSpacing::AsServer);
    case ValueKind::Geometry: return write_wkt(out, value.data);
    case ValueKind::Vector: return write_vector(out, value.data);
    case ValueKind::Enum:
    case ValueKind::Set: {
        std::string scratch;
        const auto text = text_of(value, scratch);
        return text ? out.append(*text) : out.append(std::to_string(value.as_unsigned()));
    }
    default:
        out.advance_to(write_scalar(out.room(max_scalar_size), value));
        if (value.ambiguous())
            out.append(fmt::format(" (or {})", value.as_unsigned()));
    }
}

/// What `write` writes. It is stopped at the limit, so that a huge value costs no more than a small one.
std::string cut_at(std::size_t limit, auto write) {
    struct Full {};
    std::string text;
    TextBuffer out(1024, [&](std::string_view piece) {
        text += piece;
        if (text.size() > limit)
            throw Full();
    });
    try {
        write(out);
        text += out.view();
    } catch (const Full&) { // NOLINT(bugprone-empty-catch): the text so far is the result
    }
    return beginning_of(text, limit);
}

} // namespace

std::string display_text(const Value& value, std::size_t limit) {
    if (value.absent() || value.null())
        return value.null() ? "NULL" : "";
    try {
        if (is_scalar(value.column->kind) && !value.ambiguous() && limit >= max_scalar_size) {
            char text[max_scalar_size];
            return {text, write_scalar(text, value)};
        }
        return cut_at(limit, [&](TextBuffer& out) {
            value.state == Value::State::JsonDiff ? write_diffs(out, value.data)
                                                  : write_present(out, value, limit);
        });
    } catch (const DecodeError&) {
        return cut_at(limit, [&](TextBuffer& out) { write_bytes(out, value.data); });
    }
}

} // namespace relaylens::binlog
