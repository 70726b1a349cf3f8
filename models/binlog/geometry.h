#pragma once

#include "models/base/text_buffer.h"
#include "models/binlog/cursor.h"

namespace relaylens::binlog {

/// A stored geometry as WKT, after "SRID=4326;" if it has one. Coordinates stay in stored order, which is
/// longitude first. Throws DecodeError for anything else.
void write_wkt(TextBuffer& out, Bytes stored);

} // namespace relaylens::binlog
