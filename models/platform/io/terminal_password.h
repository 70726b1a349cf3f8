#pragma once

#include <optional>
#include <stop_token>
#include <string>

namespace relaylens {

/// Asks on the controlling terminal, without echo. Empty if there is none. Throws Cancelled.
std::optional<std::string> ask_on_terminal(const std::string& account, const std::stop_token& stop);

/// The first line of standard input, leaving the rest unread. Empty if there is none. Throws Cancelled.
std::optional<std::string> read_piped_password(const std::stop_token& stop);

} // namespace relaylens
