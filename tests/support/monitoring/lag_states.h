#pragma once

#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "tests/support/monitoring/heartbeat.h"

namespace relaylens::test {

/// A chain of three servers with a heartbeat from end to end, and a link above the last.
struct Chain {
    Chain(demo::Flavour flavour, bool by_position);

    demo::Sandbox sandbox;
    std::vector<demo::Server*> servers;
    demo::Server& top;
    demo::Server& middle;
    demo::Server& last;
    demo::Link link;
    std::optional<Heartbeat> heartbeat;
    std::unique_ptr<mysql::Connection> lock_holder;
};

/// A way for the last server of a chain to stand, which its lag must show.
struct LagState {
    std::string_view name;
    void (*enter)(Chain&);
    void (*leave)(Chain&);
    bool falls_behind = true;
};

std::span<const LagState> lag_states();
/// Those that take too long to test on every server. They need MySQL 8.0; the first is a slow statement.
std::span<const LagState> long_lag_states();

} // namespace relaylens::test
