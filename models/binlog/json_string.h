#pragma once

#include "models/base/text_buffer.h"

namespace relaylens::binlog {

/// `text` in quotes, escaped as the server does. Bytes that are not UTF-8 become U+FFFD.
void write_json_string(TextBuffer& out, std::string_view text);
/// The same, but writes nothing and returns false if `text` is not UTF-8.
bool write_json_string_if_utf8(TextBuffer& out, std::string_view text);
/// Without the quotes.
void write_json_characters(TextBuffer& out, std::string_view utf8);

} // namespace relaylens::binlog
