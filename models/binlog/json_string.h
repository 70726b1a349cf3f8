#pragma once

#include "models/base/text_buffer.h"

namespace relaylens::binlog {

/// `text` in quotes, escaped as the server does. Bytes that are not UTF-8 become U+FFFD.
void write_json_string(TextBuffer& out, std::string_view text);

} // namespace relaylens::binlog
