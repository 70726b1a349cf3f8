#pragma once

#include <stop_token>

namespace relaylens {

/// A token that SIGINT, SIGTERM and SIGHUP trigger; a second signal ends the program at once.
/// SIGPIPE is ignored from here on. Call it once, from main.
std::stop_token stop_on_signals();

} // namespace relaylens
