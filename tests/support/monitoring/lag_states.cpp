#include "tests/support/monitoring/lag_states.h"

#include <fmt/format.h>

namespace relaylens::test {
namespace {

std::vector<demo::ServerSpec> chain_of(demo::Flavour flavour, bool by_position) {
    return {3, {.flavour = flavour, .gtids = !by_position}};
}

void lock_row(Chain& chain, const demo::Server& server) {
    chain.lock_holder = server.connect();
    chain.lock_holder->query("BEGIN; SELECT n FROM beat.beat FOR UPDATE");
}

void unlock_row(Chain& chain) {
    chain.lock_holder.reset();
}

void set_delay(const demo::Server& replica, int seconds) {
    // MariaDB changes nothing while either thread runs.
    const auto* thread = replica.flavour() == demo::Flavour::Mariadb ? "" : "SQL_THREAD";
    stop_replica(replica, thread);
    replica.query(in_dialect(replica.flavour(),
                             fmt::format("CHANGE REPLICATION SOURCE TO SOURCE_DELAY = {}", seconds)));
    start_replica(replica, thread);
}

/// Takes two seconds on the first server and again on the second, where it holds up the beats that follow it.
void run_slow_statement(Chain& chain) {
    chain.top.query("CREATE TABLE beat.slow (n INT); SET binlog_format = STATEMENT;"
                    "INSERT INTO beat.slow VALUES (SLEEP(2)); DROP TABLE beat.slow");
}

void commit_huge_transaction(Chain& chain) {
    chain.top.query("CREATE TABLE beat.huge (id INT PRIMARY KEY); SET cte_max_recursion_depth = 600000;"
                    "INSERT INTO beat.huge WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n "
                    "WHERE id < 600000) SELECT id FROM n; DROP TABLE beat.huge");
}

void nothing(Chain& /*chain*/) {}

constexpr std::array states{
    LagState{"in step", nothing, nothing, false},
    LagState{"idle source", [](Chain& chain) { chain.heartbeat->pause(true); },
             [](Chain& chain) { chain.heartbeat->pause(false); }, false},
    LagState{"network stalled", [](Chain& chain) { chain.link.stall(); },
             [](Chain& chain) { chain.link.heal(); }},
    LagState{"network cut", [](Chain& chain) { chain.link.cut(); }, [](Chain& chain) { chain.link.heal(); }},
    LagState{"applier stopped", [](Chain& chain) { stop_replica(chain.last, "SQL_THREAD"); },
             [](Chain& chain) { start_replica(chain.last, "SQL_THREAD"); }},
    LagState{"row locked", [](Chain& chain) { lock_row(chain, chain.last); }, unlock_row},
    LagState{"row locked upstream", [](Chain& chain) { lock_row(chain, chain.middle); }, unlock_row},
    LagState{"delayed", [](Chain& chain) { set_delay(chain.last, 3); },
             [](Chain& chain) { set_delay(chain.last, 0); }},
    LagState{"delayed upstream", [](Chain& chain) { set_delay(chain.middle, 3); },
             [](Chain& chain) { set_delay(chain.middle, 0); }},
};

constexpr std::array long_states{
    LagState{"slow statement", run_slow_statement, nothing},
    LagState{"600,000 rows", commit_huge_transaction, nothing},
    LagState{"source frozen", [](Chain& chain) { chain.top.freeze(); },
             [](Chain& chain) { chain.top.thaw(); }},
};

} // namespace

Chain::Chain(demo::Flavour flavour, bool by_position)
    : servers(sandbox.start_all(chain_of(flavour, by_position))), top(*servers[0]), middle(*servers[1]),
      last(*servers[2]), link(middle.port()) {
    replicate(middle, top, {.by_position = by_position});
    replicate(last, middle, {.by_position = by_position, .through = &link});
    heartbeat.emplace(top, last);
}

std::span<const LagState> lag_states() {
    return states;
}

std::span<const LagState> long_lag_states() {
    return long_states;
}

} // namespace relaylens::test
