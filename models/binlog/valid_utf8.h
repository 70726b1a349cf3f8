#pragma once

#include "models/base/byte_scan.h"

#include <simdutf.h>

namespace relaylens::binlog {

inline bool is_valid_utf8(std::string_view text) {
    return is_ascii(text) || simdutf::validate_utf8(text.data(), text.size());
}

} // namespace relaylens::binlog
