#pragma once

#include <string>
#include <string_view>

namespace relaylens::sql {

/// UTF-8 in lower case. Invalid bytes stay.
std::string folded(std::string_view text);

} // namespace relaylens::sql
