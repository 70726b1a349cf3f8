#pragma once

#include "models/base/text_buffer.h"
#include "models/binlog/decoder.h"
#include "models/recovery/guard.h"

namespace relaylens::recovery {

/// Repeats a logged statement, after the settings that it ran with, and only if no step has failed. The
/// caller restores its own settings, and `may_write`. Throws Inexact.
void write_logged_statement(TextBuffer& out, ScriptGuard& guard, const binlog::Statement& statement,
                            bool written_by_mariadb);

/// An assignment for SET. A logged statement can take no condition, so a session that may not write stops it.
std::string may_write(std::string_view condition, bool written_by_mariadb);

} // namespace relaylens::recovery
