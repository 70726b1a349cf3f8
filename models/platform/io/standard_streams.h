#pragma once

#include <cstdint>
#include <string_view>

namespace relaylens {

enum class StandardStream : std::uint8_t { Input, Output, Errors };

bool is_terminal(StandardStream stream);

/// Without a buffer. Throws SystemError.
void write_standard_output(std::string_view bytes);

} // namespace relaylens
