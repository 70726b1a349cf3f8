#pragma once

#include "models/base/error.h"

#include <string_view>

namespace relaylens::cli {

/// The reader has closed the pipe, as `head` does. The program ends quietly.
class OutputClosed : public Cancelled {};

/// Writes to standard output, unbuffered. Throws OutputClosed.
void print(std::string_view bytes);

bool output_is_terminal();
/// On a terminal, unless NO_COLOR is set.
bool output_takes_colour();

} // namespace relaylens::cli
