#pragma once

#include "models/binlog/event.h"

namespace relaylens::binlog {

/// Longer text is cut: a field is a line in a list.
constexpr std::size_t max_field_text = 64 << 10;

/// "0xA1B2", or only their count if they are many.
std::string bytes_text(Bytes bytes);

/// One line on the event, like the Info column of SHOW BINLOG EVENTS. Never throws DecodeError.
std::string describe(const Event& event, const Format& format);

} // namespace relaylens::binlog
