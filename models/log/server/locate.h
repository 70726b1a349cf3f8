#pragma once

#include "models/log/place.h"
#include "models/log/server/stream_chunk.h"
#include "models/mysql/connection_options.h"

namespace relaylens::log {

/// Where to read a server's binlog from, so as to miss nothing from `place` on. That is the very place for a
/// GTID and for the position of a transaction. For a time it is a transaction shortly before, where the
/// server can find one, and else, as for any other position, the beginning of the file that holds it. Throws
/// mysql::LogPurged, or an Error for a GTID that the server has never had.
LogPosition locate(const mysql::ConnectionOptions& server, const Place& place, const std::stop_token& stop);

/// The beginning of the file that holds `time`, which the server finds without reading any through.
LogPosition locate_file(const mysql::ConnectionOptions& server, WallTime time, const std::stop_token& stop);

/// When the server began that file, to the second.
WallTime creation_time(const mysql::ConnectionOptions& server, const std::string& file,
                       const std::stop_token& stop);

} // namespace relaylens::log
