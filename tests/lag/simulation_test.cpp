#include "models/base/diagnostic_log.h"
#include "models/lag/lag_meter.h"
#include "tests/lag/simulated_chain.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace relaylens::test {
namespace {

using namespace replication;

/// One poll of one replica.
struct Sample {
    std::size_t server = 0;
    const Channel& channel;
    const ServerStatus& status;
    const SimulatedChain& chain;

    Duration since_start() const { return status.sent - Scenario::start; }
    Duration truth() const { return chain.lag(server, 0, status.sent).most; }
};

/// Polls from the top down, as the monitor does, and answers each look-up before the next round.
void watch(const Scenario& scenario, const std::function<void(const Sample&)>& see) {
    SimulatedChain chain(scenario);
    LagMeter meter(scenario.interval);
    std::vector<std::shared_ptr<const ServerStatus>> polled(scenario.replicas.size() + 1);
    std::map<ServerKey, Instant> next_look_up;
    for (auto round = Scenario::start + scenario.first_poll; round < Scenario::start + scenario.length;) {
        std::vector<Server> servers;
        auto now = round;
        for (std::size_t index = 0; index < polled.size(); ++index) {
            auto& server =
                servers.emplace_back(Server{.key = ServerKey(index), .contact = Contact::Connected});
            const auto is_now = [&](const Period& outage) {
                return round >= outage.begin && round < outage.end;
            };
            if (index == 0 && !scenario.origin_monitored)
                server.contact = Contact::Seen;
            else if (index + 2 == polled.size() && std::ranges::any_of(scenario.source_outages, is_now))
                server.contact = Contact::Unreachable;
            else
                polled[index] = std::make_shared<const ServerStatus>(
                    chain.poll(index, round + index * std::min<Duration>(25ms, scenario.interval / 8)));
            server.status = polled[index];
            if (!server.status)
                continue;
            now = std::max(now, server.status->received);
            server.uuid = server.status->uuid;
            for (const auto& channel : server.status->channels)
                server.channels.push_back({.status = channel, .source = ServerKey(index - 1)});
        }
        for (const auto& request : meter.measure(servers, Graph(servers), now)) {
            if (now < next_look_up[request.channel.first])
                continue;
            next_look_up[request.channel.first] = now + 5s;
            if (const auto found = chain.look_up(std::to_underlying(request.source), request))
                meter.learn(request.channel, *found);
        }
        for (std::size_t index = 1; index < servers.size(); ++index) {
            if (is_answering(servers[index]))
                see({index, servers[index].channels.front(), *servers[index].status, chain});
        }
        round = std::max(round + scenario.interval, now);
    }
}

/// Lag rises steadily and falls in steps, so it was within the bounds at some moment if it began no lower
/// than the one and ended no higher than the other. Returns what is wrong.
std::string fault_in(const Sample& sample) {
    const auto check = [&](std::string_view name, const Lag& lag, const auto& truth_at) -> std::string {
        if (const auto most = truth_at(sample.status.sent).most; lag.at_least > most)
            return fmt::format("{}: at least {} s, but {} s", name, to_seconds(*lag.at_least),
                               to_seconds(most));
        if (const auto least = truth_at(sample.status.received).least; lag.at_most && *lag.at_most < least)
            return fmt::format("{}: at most {} s, but {} s", name, to_seconds(*lag.at_most),
                               to_seconds(least));
        if (lag.value ? lag.at_least > lag.value || lag.value > lag.at_most.value_or(*lag.value)
                      : lag.why_unknown.empty())
            return fmt::format("{}: neither a value within the bounds nor a reason", name);
        return {};
    };
    const auto& chain = sample.chain;
    const auto server = sample.server;
    return check("lag", sample.channel.lag, [&](Instant at) { return chain.lag(server, 0, at); }) +
           check("hop", sample.channel.hop_lag,
                 [&](Instant at) { return chain.lag(server, server - 1, at); }) +
           check("receive", sample.channel.receive_lag,
                 [&](Instant at) { return chain.receive_lag(server, at); });
}

/// RELAYLENS_LAG_SEEDS multiplies the number of seeds.
void expect_true_bounds(unsigned seeds, const std::function<Scenario(unsigned)>& scenario_for) {
    const char* factor = std::getenv("RELAYLENS_LAG_SEEDS"); // NOLINT(concurrency-mt-unsafe): one thread
    seeds *= factor ? static_cast<unsigned>(std::stoul(factor)) : 1;
    unsigned failed = 0;
    std::size_t samples = 0;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        std::string first;
        const auto scenario = scenario_for(seed);
        watch(scenario, [&](const Sample& sample) {
            ++samples;
            if (const auto fault = fault_in(sample); !fault.empty() && first.empty())
                first = fmt::format("server {} at {} s, {}", sample.server, to_seconds(sample.since_start()),
                                    fault);
        });
        if (!first.empty() && ++failed <= 8)
            ADD_FAILURE() << fmt::format("seed {} (product {}, GTIDs {}), {}", seed,
                                         std::to_underlying(scenario.product), scenario.gtids, first);
    }
    EXPECT_GT(samples, seeds);
    EXPECT_EQ(failed, 0U) << "of " << seeds << " seeds";
}

Period period(Duration begin, Duration end) {
    return {Scenario::start + begin, Scenario::start + end};
}

Scenario any_scenario(unsigned seed) {
    Dice dice(~seed);
    const auto sometimes = [&](double share) { return dice.chance(0.5) ? share : 0; };
    const auto troubles = [&] {
        std::vector<Period> periods;
        for (auto begin = dice.up_to(40s); begin < 20s; begin += 1s + dice.up_to(30s)) {
            const auto end = begin + dice.up_to(dice.chance(0.3) ? 12s : 2s);
            periods.push_back(period(std::exchange(begin, end), end));
        }
        return periods;
    };
    Scenario scenario{
        .seed = seed,
        .product =
            std::array{Product::Mysql57, Product::Mariadb, Product::Mysql84, Product::Mysql84}.at(seed % 4),
        .gtids = dice.chance(0.5),
        .performance_schema = dice.chance(0.9),
        .replicas = {},
        .write_gap = 50ms + dice.up_to(200ms),
        .pauses = sometimes(0.05),
        .bursts = sometimes(0.5),
        .long_statements = sometimes(0.1),
        .independent = sometimes(0.9),
        .statement_format = dice.chance(0.2),
        .coordinator_stalls = sometimes(0.03),
        .worker_stalls = sometimes(0.03),
        .commit_stalls = sometimes(0.03),
        .poll_stalls = sometimes(0.03),
        .interval = dice.chance(0.3) ? 250ms : 1s,
        .first_poll = dice.chance(0.5) ? dice.up_to(14s) : 0s,
        .origin_monitored = dice.chance(0.9),
        .source_outages = dice.chance(0.3) ? troubles() : std::vector<Period>()};
    for (auto count = 1 + dice.below(3); count > 0; --count)
        scenario.replicas.push_back({.workers = std::array{0U, 1U, 4U, 4U}.at(dice.below(4)),
                                     .commit_order = scenario.product == Product::Mariadb || dice.chance(0.6),
                                     .delay = std::chrono::seconds(dice.chance(0.2) ? 1 + dice.below(8) : 0),
                                     .apply_time = dice.chance(0.3) ? dice.up_to(200ms) : 300us,
                                     .network_stalls = troubles(),
                                     .row_locks = troubles(),
                                     .applier_stops = troubles()});
    return scenario;
}

/// Two replicas with four workers each, by file position, under a heartbeat and fast polls.
Scenario chain_by_position(unsigned seed) {
    return {.seed = seed,
            .gtids = false,
            .replicas = {{.workers = 4}, {.workers = 4}},
            .length = 4s,
            .interval = 100ms,
            .first_poll = Dice(seed).up_to(100ms)};
}

TEST(LagBounds, HoldInAnyScenario) {
    expect_true_bounds(400, any_scenario);
}

TEST(LagBounds, HoldWhileAWorkerStillShowsWhatOthersHaveGonePast) {
    expect_true_bounds(20, [](unsigned seed) {
        auto scenario = chain_by_position(seed);
        scenario.worker_stalls = 0.03;
        return scenario;
    });
}

TEST(LagBounds, HoldWhileARelayCatchesUpBetweenTheStatementsOfItsPoll) {
    expect_true_bounds(20, [](unsigned seed) {
        auto scenario = chain_by_position(seed);
        scenario.replicas[0].row_locks = {period(300ms, 1s), period(1500ms, 2200ms), period(2700ms, 3400ms)};
        scenario.poll_stalls = 0.03;
        return scenario;
    });
}

TEST(LagBounds, HoldWhileADelayedCoordinatorMakesNoCheckpoint) {
    expect_true_bounds(20, [](unsigned seed) {
        return Scenario{.seed = seed,
                        .gtids = false,
                        .replicas = {{.workers = 4, .delay = 8s}},
                        .length = 40s,
                        .pauses = 0.9};
    });
}

TEST(LagDeathTest, LogsWhatEachBoundRestsOn) {
    // The log is for the whole process and cannot be turned off, hence a child.
    const auto run = [] {
        write_diagnostics_to_stderr();
        watch({.replicas = {{.workers = 4, .row_locks = {period(2300ms, 30s)}}}, .length = 5s},
              [](const Sample&) {});
        std::_Exit(0);
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0),
                "at least 1\\.[0-9]+ by commit timestamp, at most 1\\.[0-9]+ by commit timestamp; lacks "
                "0.*:1[0-9]+-");
}

struct Precision {
    Product product;
    bool gtids;
    Duration max_width; ///< Of the bounds of a replica that waits for a lock.
};

class LagPrecision : public testing::TestWithParam<Precision> {
protected:
    static Scenario calm(ReplicaSetup replica) {
        replica.workers = GetParam().product == Product::Mysql84 ? 4 : 0;
        return {.product = GetParam().product,
                .gtids = GetParam().gtids,
                .replicas = {replica},
                .first_poll = 10ms};
    }
};

TEST_P(LagPrecision, IsWithinAWriteOfZeroForAReplicaThatKeepsUp) {
    watch(calm({}), [](const Sample& sample) {
        EXPECT_LE(sample.channel.lag.value.value(), 2ms);
        EXPECT_LE(sample.channel.lag.at_most.value(), 55ms);
    });
}

TEST_P(LagPrecision, IsAsStatedForAReplicaThatWaitsForALock) {
    watch(calm({.row_locks = {period(2300ms, 30s)}}), [](const Sample& sample) {
        const auto& lag = sample.channel.lag;
        EXPECT_LE(lag.at_most.value() - lag.at_least.value(), GetParam().max_width);
        EXPECT_LE(std::chrono::abs(lag.value.value() - sample.truth()),
                  std::min<Duration>(GetParam().max_width, 55ms));
    });
}

TEST_P(LagPrecision, PassesDownFromARelayThatWaitsForALock) {
    auto scenario = calm({.row_locks = {period(2300ms, 30s)}});
    scenario.replicas.push_back({.workers = scenario.replicas[0].workers});
    watch(scenario, [](const Sample& sample) {
        const auto& lag = sample.channel.lag;
        if (sample.since_start() > 4s) {
            EXPECT_LE(lag.at_most.value() - lag.at_least.value(), GetParam().max_width + 25ms);
        }
    });
}

TEST_P(LagPrecision, IsWithinTwoPollsForADelayedReplica) {
    for (const double pauses : {0.0, 0.9}) {
        auto scenario = calm({.delay = 8s});
        scenario.pauses = pauses;
        scenario.length = 60s;
        watch(scenario, [](const Sample& sample) {
            const auto& lag = sample.channel.lag;
            // By position, it may go by the last applied transaction until that is 2 s beyond the delay.
            const bool may_trail = GetParam().product == Product::Mysql84 && !GetParam().gtids;
            EXPECT_LE(lag.value.value(), std::max<Duration>(sample.truth(), may_trail ? 8s : 0s) + 2s);
            EXPECT_GE(lag.value.value(), sample.truth() - 2s);
            EXPECT_LE(sample.truth() - lag.at_least.value(), 2100ms);
        });
    }
}

TEST_P(LagPrecision, IsWithinTwoSecondsForABacklogOlderThanTheFirstPoll) {
    for (auto scenario : {calm({.applier_stops = {period(1s, 30s)}}), calm({.apply_time = 500ms})}) {
        scenario.first_poll = 12s;
        watch(scenario, [](const Sample& sample) {
            if (sample.since_start() > 13s) {
                EXPECT_LE(std::chrono::abs(sample.channel.lag.value.value() - sample.truth()), 2s);
            }
        });
    }
}

INSTANTIATE_TEST_SUITE_P(Each, LagPrecision,
                         testing::Values(Precision{Product::Mysql84, true, 55ms},
                                         Precision{Product::Mysql84, false, 55ms},
                                         Precision{Product::Mysql57, true, 1005ms},
                                         Precision{Product::Mysql57, false, 1005ms},
                                         Precision{Product::Mariadb, true, 1005ms}));

} // namespace
} // namespace relaylens::test
