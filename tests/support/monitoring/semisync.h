#pragma once

#include "app/demo/server.h"

namespace relaylens::test {

void enable_semisync_source(const demo::Server& server, std::chrono::milliseconds timeout);
/// Takes effect when its receiver next starts.
void enable_semisync_replica(const demo::Server& server);

} // namespace relaylens::test
