#pragma once

#include "app/cli/log_input.h"
#include "models/recovery/script.h"

namespace relaylens::cli {

/// Prints the script of `--format sql` or `undo-sql`. It completes `options` with what `input` knows.
void print_script(LogInput& input, const LogRequest& request, recovery::ScriptOptions options);

} // namespace relaylens::cli
