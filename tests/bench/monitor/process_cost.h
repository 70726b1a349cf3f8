#pragma once

#include "models/platform/io/child_process.h"

namespace relaylens::test {

/// User and system time of all its threads so far.
Duration processor_time(pid_t process);

/// Runs a program for half a minute, and prints its share of a core, its memory and how long it takes to
/// quit.
void print_cost(std::string_view name, Launch launch);

} // namespace relaylens::test
