#pragma once

#include "app/demo/server.h"

namespace relaylens::demo {

/// Creates the schema `shop`, with its first customers and items.
void create_shop(const Server& source);

/// Writes to it as a small shop would, some twenty transactions a second, until `stop` is triggered.
void run_shop(const Server& source, const std::stop_token& stop);

} // namespace relaylens::demo
