#pragma once

#include <string>
#include <string_view>

namespace relaylens {

/// `text` as one word of a command for the user to paste into a shell. It is quoted only if it must be.
std::string shell_word(std::string_view text);

} // namespace relaylens
