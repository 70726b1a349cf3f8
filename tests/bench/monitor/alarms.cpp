#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "models/report/words/words.h"
#include "tests/bench/monitor/benchmarks.h"
#include "tests/support/monitoring/semisync.h"
#include "tests/support/monitoring/snapshot_waiter.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;

constexpr int writers_per_source = 3;

void write(const demo::Server& source, int writer, std::atomic<std::uint64_t>& commits,
           const std::stop_token& stop) {
    const auto connection = source.connect();
    for (int count = 0; sleep_for(10ms, stop); ++count, ++commits)
        connection->query(fmt::format("REPLACE INTO {}.t VALUES ({}, {})", source.name(),
                                      writer * 1000 + count % 1000, count));
}

} // namespace

void count_false_alarms(Duration duration) {
    demo::Sandbox sandbox;
    const auto servers = sandbox.start_all(
        {5, {.options = {"--replica-parallel-workers=4", "--replica-preserve-commit-order=OFF"}}});
    const auto &east = *servers[0], &west = *servers[1], &merger = *servers[2], &below = *servers[3];
    // Semi-sync breaks on a replica with several channels (MySQL bug 102994), so another one acknowledges.
    enable_semisync_source(east, 10s);
    enable_semisync_replica(*servers[4]);
    replicate(*servers[4], east);
    replicate(merger, east, {.name = "east"});
    replicate(merger, west, {.name = "west"});
    replicate(below, merger);
    std::atomic<std::uint64_t> commits = 0;
    std::vector<std::jthread> writers;
    for (const auto* source : {&east, &west}) {
        source->query(fmt::format("CREATE DATABASE {0}; CREATE TABLE {0}.t (id INT PRIMARY KEY, n INT)",
                                  source->name()));
        for (int writer = 0; writer < writers_per_source; ++writer)
            writers.emplace_back(
                [&, source, writer](const std::stop_token& stop) { write(*source, writer, commits, stop); });
    }

    SnapshotWaiter watch(servers, 100ms);
    std::map<std::pair<WallTime, std::string>, std::string> alarms;
    std::uint64_t polls = 0;
    std::uint64_t unknown = 0;
    for (const auto end = instant_now() + duration; instant_now() < end; ++polls) {
        const auto snapshot = watch.next();
        for (const auto& finding : snapshot->findings)
            alarms[{finding.since, std::string(finding.code.name)}] =
                fmt::format("{} {}", report::words_of(finding).summary, report::words_of(finding).evidence);
        for (const auto& server : snapshot->servers)
            unknown += std::ranges::count_if(server.channels,
                                             [](const auto& channel) { return !channel.lag.value; });
    }
    fmt::println("{} of writes on a parallel, semi-sync, multi-source topology: {} commits, {} polls, {} "
                 "readings of unknown lag, {} findings",
                 format_duration(duration), commits.load(), polls, unknown, alarms.size());
    for (const auto& [start, text] : alarms | std::views::take(10))
        fmt::println("  {} {}: {}", format_iso(start.first), start.second, text);
}

} // namespace relaylens::test
