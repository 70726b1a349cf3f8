#pragma once

#include "models/base/error.h"

#include <string_view>

namespace relaylens::cli {

/// The reader has closed the pipe, as `head` does. The program ends quietly.
class OutputClosed : public Cancelled {};

/// Writes to standard output, unbuffered. Throws OutputClosed.
void print(std::string_view bytes);

/// Replaces what the terminal shows.
void print_screen(std::string_view text);

/// Writes to standard error, under the program's name.
void complain(std::string_view message);

/// On a terminal, unless NO_COLOR is set.
bool output_takes_colour();

} // namespace relaylens::cli
