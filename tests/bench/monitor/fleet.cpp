#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "models/topology/graph.h"
#include "tests/bench/monitor/benchmarks.h"
#include "tests/bench/monitor/process_cost.h"
#include "tests/bench/monitor/stand_in.h"
#include "tests/support/home.h"
#include "tests/support/monitoring/heartbeat.h"
#include "tests/support/monitoring/snapshot_waiter.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <list>
#include <ranges>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;

constexpr unsigned fleet_size = 500;
constexpr unsigned real_replicas = 19;
constexpr unsigned frozen_servers = 100;

void print_costs(std::string_view subject, const std::vector<std::string>& arguments) {
    const Home home;
    auto record = home.relaylens(arguments);
    auto window = record;
    record.arguments.insert(record.arguments.begin(), "record");
    print_cost(fmt::format("{}, relaylens record", subject), record);
    window.program.replace_filename("relaylens-gui");
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment
    window.environment["QT_QPA_PLATFORM"] = std::getenv("DISPLAY") ? "xcb" : "offscreen";
    print_cost(fmt::format("{}, the window ({})", subject, *window.environment["QT_QPA_PLATFORM"]), window);
}

void print_effect_of_frozen(const std::vector<demo::Server*>& real, std::list<StandIn>& stand_ins) {
    std::optional<SnapshotWaiter> watch(std::in_place, real, 1s);
    for (const auto& stand_in : stand_ins) {
        auto definition = real.back()->definition();
        definition.connection.port = stand_in.port();
        definition.connection.ssl_mode = mysql::SslMode::Disabled;
        definition.name = definition.address = definition.connection.address();
        watch->monitor().add(definition);
    }
    watch->until([](const auto& seen) {
        return seen.settled && seen.findings.empty() &&
               std::ranges::count_if(seen.servers, replication::is_answering) == fleet_size;
    });
    watch->next();
    const auto max_gap = [&] {
        Duration longest{};
        auto before = watch->next();
        for (int round = 0; round < 12; ++round) {
            const auto after = watch->next();
            for (std::size_t index = 0; index < fleet_size - frozen_servers; ++index)
                longest = std::max(longest,
                                   after->servers[index].status->sent - before->servers[index].status->sent);
            before = after;
        }
        return format_duration(longest);
    };
    fmt::println("Longest time between two polls of a server: {}", max_gap());
    for (auto& stand_in : stand_ins | std::views::reverse | std::views::take(frozen_servers))
        stand_in.freeze();
    fmt::println("The same while {} others are frozen: {}", frozen_servers, max_gap());
    const auto asked = instant_now();
    watch.reset();
    fmt::println("Stopping with those frozen: {}", format_duration(instant_now() - asked));
}

} // namespace

void measure_fleet() {
    const rlimit descriptors{8192, 8192};
    ::setrlimit(RLIMIT_NOFILE, &descriptors);
    demo::Sandbox sandbox;
    std::vector<demo::ServerSpec> specs;
    for (unsigned number = 0; number <= real_replicas; ++number)
        specs.push_back({.options = {fmt::format("--server-id={}", 1'000'000'000 + number)}});
    const auto real = sandbox.start_all(specs);
    std::vector<std::string> arguments{"--ssl-mode=DISABLED",
                                       "--defaults-file=" + real.front()->monitor_option_file().string()};
    for (const auto* server : real) {
        if (server != real.front())
            replicate(*server, *real.front());
        arguments.push_back(server->address());
        const mysql::Connection first_login(server->monitor_login()); // later ones then need no TLS
    }
    std::list<StandIn> stand_ins;
    for (unsigned number = real_replicas + 1; number < fleet_size; ++number) {
        const auto& model = *real[1 + number % real_replicas];
        const auto identity = model.query("SELECT @@server_uuid, @@server_id").rows.at(0);
        const auto port =
            stand_ins.emplace_back(model.port(), identity[0].value(), identity[1].value(), number).port();
        arguments.push_back(host_and_port(loopback_host, port));
    }
    const Heartbeat heartbeat(*real.front(), *real.back());
    print_costs(fmt::format("{} servers ({} real)", fleet_size, real.size()), arguments);
    print_effect_of_frozen(real, stand_ins);
}

void measure_large_gtid_sets() {
    for (const auto& [uuids, intervals] : {std::pair(1000, 1), std::pair(1, 100'000)}) {
        std::string set;
        for (int uuid = 0; uuid < uuids; ++uuid) {
            set += fmt::format(",00000000-0000-4000-8000-{:012}", uuid);
            for (int interval = 0; interval < intervals; ++interval)
                set += fmt::format(":{}-{}", 3 * interval + 1, 3 * interval + 2);
        }
        demo::Sandbox sandbox;
        const auto servers = sandbox.start_all({{}, {}});
        for (const auto* server : servers)
            server->query(fmt::format("SET GLOBAL gtid_purged = '{}'", set.substr(1)));
        replicate(*servers[1], *servers[0]);
        const Heartbeat heartbeat(*servers[0], *servers[1]);
        print_costs(fmt::format("2 servers with {} of {}", format_count(uuids, "UUID"),
                                format_count(intervals, "interval")),
                    {"--defaults-file=" + servers[0]->monitor_option_file().string(), servers[0]->address(),
                     servers[1]->address()});
    }
}

} // namespace relaylens::test
