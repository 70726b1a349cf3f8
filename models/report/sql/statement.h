#pragma once

#include "models/base/text_buffer.h"
#include "models/binlog/decoder.h"

namespace relaylens::report {

/// Repeats a logged statement, after the settings that it ran with. The caller restores its own.
/// Throws Inexact.
void write_logged_statement(TextBuffer& out, const binlog::Statement& statement, bool mariadb);

} // namespace relaylens::report
