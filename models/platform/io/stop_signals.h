#pragma once

#include <stop_token>
#include <string>

namespace relaylens {

/// A token that SIGINT, SIGTERM and SIGHUP trigger; a second signal ends the program at once.
/// SIGPIPE is ignored from here on. Call it once, from main.
std::stop_token stop_on_signals();

/// From here on, a crash or another signal that would end the program writes `last_words` to standard output,
/// and exits with `status`.
void exit_on_fatal_signals(std::string last_words, int status);

} // namespace relaylens
