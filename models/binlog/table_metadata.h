#pragma once

#include "models/binlog/table.h"

namespace relaylens::binlog {

/// Adds what binlog_row_metadata puts at the end of a Table_map: signs, character sets, names, labels, key.
void read_optional_metadata(Cursor fields, const Format& format, Table& table);

} // namespace relaylens::binlog
