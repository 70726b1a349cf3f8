#include "models/report/changes/json_value.h"

#include "models/base/digits.h"
#include "models/binlog/json.h"
#include "models/binlog/json_string.h"
#include "models/binlog/value_text.h"

namespace relaylens::report {
namespace {

using binlog::Value;
using binlog::ValueKind;

void write_hex_object(TextBuffer& out, std::string_view bytes) {
    out.append(R"({"hex":")");
    write_hex(out, bytes);
    out.append(R"("})");
}

void write_document(TextBuffer& out, binlog::Bytes document) {
    write_json(out, binlog::JsonNode::root(document), binlog::JsonSpacing::Compact);
}

void write_diff_list(TextBuffer& out, binlog::Bytes diffs) {
    out.append(R"({"json_diff":[)");
    std::string_view separator;
    for (const auto& diff : binlog::parse_json_diffs(diffs)) {
        out.append(std::exchange(separator, ","));
        out.append(R"({"op":")");
        out.append(diff.operation_name());
        out.append(R"(","path":)");
        binlog::write_json_string(out, diff.path);
        if (diff.operation != binlog::JsonDiff::Operation::Remove) {
            out.append(R"(,"value":)");
            write_document(out, diff.document);
        }
        out.append('}');
    }
    out.append("]}");
}

void write_both_readings(TextBuffer& out, const Value& value) {
    out.append(R"({"signed":)");
    out.advance_to(write_signed(out.room(max_number_size), value.as_signed()));
    out.append(R"(,"unsigned":)");
    out.advance_to(write_unsigned(out.room(max_number_size), value.as_unsigned()));
    out.append('}');
}

/// So that no copy of a huge value is held.
bool write_converted_in_pieces(TextBuffer& out, const Value& value, std::string& piece) {
    constexpr std::size_t piece_size = 64 << 10;
    if (!holds_text(value))
        return false;
    out.append('"');
    for (binlog::Bytes rest = value.data; !rest.empty();) {
        piece.clear();
        value.column->charset->convert(rest, piece, piece_size);
        binlog::write_json_characters(out, piece);
    }
    out.append('"');
    return true;
}

bool write_if_text(TextBuffer& out, const Value& value, std::string& scratch) {
    constexpr std::size_t huge = 1 << 20;
    const binlog::Charset* charset = value.column->charset;
    if (value.column->kind == ValueKind::String && (!charset || charset->is_utf8()))
        return binlog::write_json_string_if_utf8(out, value.data);
    if (value.data.size() > huge)
        return write_converted_in_pieces(out, value, scratch);
    const auto text = text_of(value, scratch);
    if (text)
        binlog::write_json_string(out, *text);
    return text.has_value();
}

} // namespace

void write_json_value(TextBuffer& out, const Value& value, std::string& scratch) {
    if (value.state != Value::State::Present)
        return value.null() ? out.append("null") : write_diff_list(out, value.data);
    switch (value.column->kind) {
    case ValueKind::Integer:
        if (value.ambiguous())
            return write_both_readings(out, value);
        [[fallthrough]];
    case ValueKind::Year:
    case ValueKind::Bit:
    case ValueKind::Float:
    case ValueKind::Double: return out.advance_to(write_scalar(out.room(binlog::max_scalar_size), value));
    case ValueKind::String:
        if (!write_if_text(out, value, scratch))
            write_hex_object(out, value.data);
        return;
    case ValueKind::Enum:
    case ValueKind::Set:
        if (!write_if_text(out, value, scratch))
            out.advance_to(write_unsigned(out.room(max_number_size), value.as_unsigned()));
        return;
    case ValueKind::Json:
        out.append(R"({"json":)");
        write_document(out, value.data);
        return out.append('}');
    case ValueKind::Geometry: return write_hex_object(out, value.data);
    case ValueKind::Vector: return binlog::write_vector(out, value.data);
    default:
        char* next = out.room(binlog::max_scalar_size + 2);
        *next = '"';
        next = write_scalar(next + 1, value);
        *next = '"';
        out.advance_to(next + 1);
    }
}

void write_json_text_or_hex(TextBuffer& out, std::string_view bytes) {
    if (!binlog::write_json_string_if_utf8(out, bytes))
        write_hex_object(out, bytes);
}

} // namespace relaylens::report
