#include "models/base/digits.h"
#include "models/binlog/decimal.h"
#include "models/binlog/input_limits.h"
#include "models/binlog/json_layout.h"
#include "models/binlog/json_string.h"
#include "models/binlog/temporal.h"
#include "models/binlog/value_text.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <cmath>

namespace relaylens::binlog {

void json_layout::throw_damaged(std::string_view what) {
    throw DecodeError(fmt::format("a JSON value is damaged: {}", what));
}

void json_layout::throw_too_deep() {
    throw DecodeError(fmt::format("a JSON value is nested more than {} deep", max_json_depth));
}

namespace {

using json_layout::Container;

/// In lines of 76, as the server has it.
std::string base64_lines(Bytes bytes) {
    constexpr std::size_t bytes_per_line = 57;
    std::string text;
    for (std::size_t start = 0; start < bytes.size(); start += bytes_per_line) {
        const auto part = bytes.substr(start, bytes_per_line);
        char line[76];
        text.append(start == 0 ? "" : "\n")
            .append(line, simdutf::binary_to_base64(part.data(), part.size(), line));
    }
    return text;
}

/// Null if it is neither a decimal nor a date or time.
char* write_typed_opaque(char* out, const JsonNode::Opaque& opaque) {
    Cursor cursor(opaque.data);
    switch (const auto type = static_cast<ColumnType>(opaque.type)) {
    case ColumnType::Decimal: {
        const auto precision = cursor.u8();
        const auto scale = cursor.u8();
        return write_decimal(out, cursor.rest(), precision, scale);
    }
    case ColumnType::Date:
    case ColumnType::OldTime:
    case ColumnType::OldDateTime:
    case ColumnType::OldTimestamp:
        return write_json_temporal(out, type, static_cast<std::int64_t>(cursor.u64()));
    default: return nullptr;
    }
}

template <JsonSpacing Spacing>
class DocumentWriter {
public:
    DocumentWriter(TextBuffer& out, const JsonNode& root) : out_(out), budget_(root) {}

    [[gnu::always_inline]] void write(const JsonNode& node, int depth) {
        using enum JsonNode::Kind;
        switch (node.kind()) {
        case Object:
        case Array: return write_container(Container(node), depth + 1);
        case Null: return out_.append("null");
        case True: return out_.append("true");
        case False: return out_.append("false");
        case Signed: return out_.advance_to(write_signed(out_.room(max_number_size), node.as_signed()));
        case Unsigned: return out_.advance_to(write_unsigned(out_.room(max_number_size), node.as_unsigned()));
        case Double: return write_double(node.as_double());
        case String: return write_string(node.as_string());
        case Opaque: return write_opaque(node.as_opaque());
        }
    }

private:
    void write_container(const Container& container, int depth) {
        budget_.enter(container, depth);
        out_.append(container.is_object() ? '{' : '[');
        for (std::size_t index = 0; index < container.count(); ++index) {
            if (index > 0)
                write_separator(',');
            if (container.is_object()) {
                write_string(container.key(index));
                write_separator(':');
            }
            write(container.child(index), depth);
        }
        out_.append(container.is_object() ? '}' : ']');
    }

    void write_separator(char separator) {
        out_.append(separator);
        if constexpr (Spacing == JsonSpacing::AsServer)
            out_.append(' ');
    }

    void write_string(std::string_view text) {
        budget_.spend(text.size());
        write_json_string(out_, text);
    }

    /// A whole number gets ".0", so that it reads back as a double.
    void write_double(double number) {
        char* start = out_.room(max_number_size);
        char* end = write_shortest(start, number);
        if (std::none_of(start, end, [](char c) { return c == '.' || c == 'e'; }))
            end = std::copy_n(".0", 2, end);
        out_.advance_to(end);
    }

    void write_opaque(const JsonNode::Opaque& opaque) {
        budget_.spend(opaque.data.size());
        char text[max_scalar_size];
        const char* end = write_typed_opaque(text, opaque);
        if (!end)
            write_json_string(out_, opaque.text());
        else if (static_cast<ColumnType>(opaque.type) == ColumnType::Decimal)
            out_.append({text, end});
        else
            write_json_string(out_, {text, end});
    }

    TextBuffer& out_;
    json_layout::WalkBudget budget_;
};

} // namespace

JsonNode JsonNode::root(Bytes document) {
    if (document.empty())
        return {json_layout::Literal, Bytes("\0", 1)};
    return {static_cast<std::uint8_t>(document[0]), document.substr(1)};
}

JsonNode::Kind JsonNode::kind() const {
    switch (type_code_) {
    case json_layout::SmallObject:
    case json_layout::LargeObject: return Kind::Object;
    case json_layout::SmallArray:
    case json_layout::LargeArray: return Kind::Array;
    case json_layout::Int16:
    case json_layout::Int32:
    case json_layout::Int64: return Kind::Signed;
    case json_layout::Uint16:
    case json_layout::Uint32:
    case json_layout::Uint64: return Kind::Unsigned;
    case json_layout::Double: return Kind::Double;
    case json_layout::String: return Kind::String;
    case json_layout::Opaque: return Kind::Opaque;
    case json_layout::Literal:
        if (const auto literal = Cursor(bytes_).u8(); literal <= 2)
            return literal == 0 ? Kind::Null : literal == 1 ? Kind::True : Kind::False;
        [[fallthrough]];
    default: json_layout::throw_damaged("a member has an unknown type");
    }
}

std::size_t JsonNode::size() const {
    return Container(*this).count();
}

JsonNode JsonNode::child(std::size_t index) const {
    return Container(*this).child(index);
}

std::string_view JsonNode::key(std::size_t index) const {
    return Container(*this).key(index);
}

std::int64_t JsonNode::as_signed() const {
    const auto unused_bits = 64 - 8 * json_layout::fixed_size(type_code_);
    return static_cast<std::int64_t>(as_unsigned() << unused_bits) >> unused_bits;
}

std::uint64_t JsonNode::as_unsigned() const {
    return Cursor(bytes_).number(json_layout::fixed_size(type_code_));
}

double JsonNode::as_double() const {
    const auto number = std::bit_cast<double>(Cursor(bytes_).u64());
    if (!std::isfinite(number)) [[unlikely]]
        json_layout::throw_damaged("a double is not a number");
    return number;
}

std::string_view JsonNode::as_string() const {
    Cursor cursor(bytes_);
    return json_layout::take_counted(cursor);
}

Bytes JsonNode::own_bytes() const {
    Cursor cursor(bytes());
    switch (kind()) {
    case Kind::Object:
    case Kind::Array: return json_layout::Container(*this).bytes();
    case Kind::Opaque: cursor.take(1); [[fallthrough]];
    case Kind::String: json_layout::take_counted(cursor); return cursor.since(bytes().data());
    default: return cursor.take(json_layout::fixed_size(type_code()));
    }
}

JsonNode::Opaque JsonNode::as_opaque() const {
    Cursor cursor(bytes_);
    return {cursor.u8(), json_layout::take_counted(cursor)};
}

std::string JsonNode::Opaque::text() const {
    char typed[max_scalar_size];
    if (char* end = write_typed_opaque(typed, *this))
        return {typed, end};
    // The result of a function or a parameter, which the server prints as it is.
    if (static_cast<ColumnType>(type) == ColumnType::VarString)
        return std::string(data);
    return fmt::format("base64:type{}:{}", type, base64_lines(data));
}

void write_json(TextBuffer& out, const JsonNode& node, JsonSpacing spacing) {
    if (spacing == JsonSpacing::Compact)
        DocumentWriter<JsonSpacing::Compact>(out, node).write(node, 0);
    else
        DocumentWriter<JsonSpacing::AsServer>(out, node).write(node, 0);
}

} // namespace relaylens::binlog
