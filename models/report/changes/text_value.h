#pragma once

#include "models/base/text_buffer.h"
#include "models/binlog/value.h"

namespace relaylens::report {

/// Longer values are cut, and followed by their size.
constexpr std::size_t max_text_value = 4096;

/// A value on one line that cannot steer a terminal, with text and times in quotes.
void write_text_value(TextBuffer& out, const binlog::Value& value, std::string& scratch);

/// As `printable` does, quickly for plain text.
void write_printable(TextBuffer& out, std::string_view text);

} // namespace relaylens::report
