#pragma once

#include <string>
#include <string_view>

namespace relaylens {

/// Text as one cell on one line, which a spreadsheet cannot take for a formula.
std::string csv_field(std::string_view text);

} // namespace relaylens
