#pragma once

#include "models/binlog/cursor.h"

namespace relaylens::binlog {

/// The bytes that a DECIMAL(precision, scale) is stored in. Throws DecodeError if there is no such type.
std::size_t decimal_size(unsigned precision, unsigned scale);

/// Needs `max_scalar_size` of room, and returns the end.
char* write_decimal(char* out, Bytes data, unsigned precision, unsigned scale);

} // namespace relaylens::binlog
