#pragma once

#include "models/base/instant.h"

#include <random>
#include <vector>

namespace relaylens::test {

using namespace std::chrono_literals;

enum class Product { Mysql57, Mysql84, Mariadb };

struct Period {
    Instant begin;
    Instant end;
};

struct ReplicaSetup {
    unsigned workers = 0;
    bool commit_order = true;
    std::chrono::seconds delay{};
    Duration apply_time = 300us;
    std::vector<Period> network_stalls;
    std::vector<Period> row_locks; ///< Each holds the first transaction that comes to it.
    std::vector<Period> applier_stops;
};

/// A chain of servers, its workload, its troubles, and how it is watched.
struct Scenario {
    static constexpr Instant start{24h};

    unsigned seed = 0;
    Product product = Product::Mysql84;
    bool gtids = true; ///< For MariaDB, whether replicas position by them.
    bool performance_schema = true;
    std::vector<ReplicaSetup> replicas{1};

    Duration length = 20s;
    Duration write_gap = 50ms;
    double pauses = 0;          ///< The share of writes that come seconds after the one before,
    double bursts = 0;          ///< that come at once,
    double long_statements = 0; ///< that ran for seconds,
    double independent = 0;     ///< and that need not wait for the one before.
    bool statement_format = false;

    /// How often a thread loses the CPU for up to 300 ms between two steps.
    double coordinator_stalls = 0;
    double worker_stalls = 0;
    double commit_stalls = 0;
    double poll_stalls = 0;

    Duration interval = 1s;
    Duration first_poll{};
    bool origin_monitored = true;
    std::vector<Period> source_outages; ///< When the last server's source answers no poll.
};

/// The same on every standard library, which the distributions of <random> are not.
class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    std::uint64_t below(std::uint64_t limit) { return engine_() % limit; }
    bool chance(double share) { return static_cast<double>(below(1'000'000)) < share * 1e6; }
    Duration up_to(Duration limit) { return Duration(below(static_cast<std::uint64_t>(limit.count()) + 1)); }
    /// The time from one step of a thread to its next.
    Duration step(double stalls) { return 20us + up_to(chance(stalls) ? 300ms : 100us); }

private:
    std::mt19937_64 engine_;
};

} // namespace relaylens::test
