#pragma once

#include "models/dialect/dialect.h"

// Each has a file of its own, and a row in dialects.cpp. That of a fork starts from its parent's result.
namespace relaylens::replication {

Dialect mysql_dialect(unsigned version);
Dialect mariadb_dialect(unsigned version);

} // namespace relaylens::replication
