#pragma once

#include "models/base/text_buffer.h"
#include "models/binlog/value.h"

namespace relaylens::report {

/// A value that is not absent, as docs/events.md lays down. `scratch` only saves allocations.
void write_json_value(TextBuffer& out, const binlog::Value& value, std::string& scratch);

/// A string if `bytes` are UTF-8, else {"hex": "..."}.
void write_json_text_or_hex(TextBuffer& out, std::string_view bytes);

} // namespace relaylens::report
