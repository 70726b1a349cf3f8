#pragma once

#include "models/mysql/result.h"

#include <cstdint>

namespace relaylens::mysql {

/// Empty for NULL.
inline std::string_view text_in(const Cell& cell) {
    return cell ? std::string_view(*cell) : std::string_view();
}

/// 0 for NULL, and for what is no such number.
template <typename Number = std::uint64_t>
Number number_in(const Cell& cell) {
    return parse_number<Number>(text_in(cell)).value_or(0);
}

} // namespace relaylens::mysql
