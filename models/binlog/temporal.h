#pragma once

#include "models/binlog/table.h"

// Each needs `max_scalar_size` of room, and returns the end of its text.
namespace relaylens::binlog {

/// A value of a Date, Time, DateTime or Timestamp column, in any of their storage formats.
char* write_temporal(char* out, const Column& column, Bytes data);

/// A date or time inside JSON, where all have one 64-bit format and six decimals.
char* write_json_temporal(char* out, ColumnType type, std::int64_t packed);

/// "2027-01-01 14:02:11", from seconds since 1970.
char* write_utc(char* out, std::uint32_t seconds);

} // namespace relaylens::binlog
