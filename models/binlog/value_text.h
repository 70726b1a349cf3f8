#pragma once

#include "models/base/text_buffer.h"
#include "models/binlog/value.h"

namespace relaylens::binlog {

/// Whether `write_scalar` takes it: numbers, dates and times, UUIDs and addresses.
constexpr bool is_scalar(ValueKind kind) {
    return kind < ValueKind::String || kind > ValueKind::Vector;
}

/// The room that `write_scalar` needs.
constexpr std::size_t max_scalar_size = 96;

/// Writes a present value as SELECT prints it, unquoted, and returns the end. TIMESTAMP is in UTC, floats
/// are in their shortest exact form, and an ambiguous integer is read as signed.
char* write_scalar(char* out, const Value& value);

/// The UTF-8 of a present String, Enum or Set; it may point into `scratch`. Nothing for binary data,
/// undecodable text and unknown labels. With an unknown character set, valid UTF-8 counts as text.
std::optional<std::string_view> text_of(const Value& value, std::string& scratch);

/// Whether `text_of` would give anything for a present String. It converts nothing.
bool holds_text(const Value& value);

/// A VECTOR as a JSON array. What is no finite number becomes the string "nan", "inf" or "-inf".
void write_vector(TextBuffer& out, Bytes floats);

/// Any value for people, unquoted: "NULL", text, 0xA1B2, JSON, WKT, "-1 (or 255)". Empty if absent. After
/// about `limit` bytes it is cut and ends in "…". Control characters are left in.
std::string display_text(const Value& value, std::size_t limit = std::string::npos);

} // namespace relaylens::binlog
