#pragma once

#include <cstddef>

namespace relaylens::binlog {

/// The server's largest packet, 1 GB, and room for headers. It also bounds one inflated event or value.
constexpr std::size_t max_event_size = (std::size_t{1} << 30) + (1 << 20);
/// The server stops at 100 levels (5.7.8 and later).
constexpr int max_json_depth = 150;
constexpr int max_geometry_depth = 150;
/// The server stops at 4,096.
constexpr std::size_t max_columns = 8192;
/// With those of its triggers and cascades.
constexpr std::size_t max_statement_tables = 4096;

} // namespace relaylens::binlog
