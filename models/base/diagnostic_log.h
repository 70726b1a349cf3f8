#pragma once

#include <fmt/base.h>

#include <string>
#include <vector>

// What the program did and what it went by, so that a wrong figure can be explained. Any thread may log.
// Users pass the log on: give it no password, no row value, and a server's SQL or message only masked.
namespace relaylens {

/// Both are called from main, before any thread starts. Until one is, nothing is logged.
void write_diagnostics_to_stderr();
void keep_recent_diagnostics();

/// For a caller whose arguments take work to make.
bool diagnostics_enabled();

void write_diagnostic(fmt::string_view format, fmt::format_args arguments);

/// Logs one line, with the time. Control characters are escaped, and a long line is cut.
///
/// It may be called at every poll: among the recent lines, the `format` that has the most gives way first,
/// so frequent lines never push out rare ones. Give a rare event a `format` of its own.
template <typename... Args>
void diagnostic(fmt::format_string<const Args&...> format, const Args&... arguments) {
    if (diagnostics_enabled())
        write_diagnostic(format.str, fmt::make_format_args(arguments...));
}

/// Up to 5,000 lines, oldest first, without line ends.
std::vector<std::string> recent_diagnostics();

} // namespace relaylens
