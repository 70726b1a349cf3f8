#include "models/base/files.h"
#include "models/history/history_file.h"
#include "models/history/reader.h"
#include "models/history/recorder.h"
#include "tests/bench/history/busy_fleet.h"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <ranges>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

constexpr WallTime end = new_year;

/// Wall time, and the processor time that is left to go by on a machine that does other things too.
struct Milliseconds {
    double wall = 0;
    double cpu = 0;
};

Milliseconds median_of(int runs, const std::function<void()>& work) {
    std::vector<double> wall;
    std::vector<double> cpu;
    for (int run = 0; run < runs; ++run) {
        const auto began = std::chrono::steady_clock::now();
        const auto clock = std::clock();
        work();
        cpu.push_back(1000.0 * static_cast<double>(std::clock() - clock) / CLOCKS_PER_SEC);
        wall.push_back(
            std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - began).count());
    }
    std::ranges::sort(wall);
    std::ranges::sort(cpu);
    return {wall[runs / 2], cpu[runs / 2]};
}

void show(std::string_view label, double figure, std::string_view unit, double target,
          std::string_view remark = {}) {
    fmt::print("  {:<44} {:7.1f} {:<4} target {:.4g}{} {}\n", label, figure, unit, target,
               figure > target ? ", MISSED" : "", remark);
}

void show(std::string_view label, Milliseconds time, double target) {
    show(label, time.wall, "ms", target, fmt::format("({:.1f} ms of processor)", time.cpu));
}

std::uint64_t bytes_written() {
    const std::string counters = read_file("/proc/self/io");
    return std::stoull(counters.substr(counters.find("wchar:") + 6));
}

/// Each opens the file anew, as the window does.
void time_reading(const fs::path& file) {
    std::vector<std::string> eight;
    for (const auto& replica : history::Reader(file).replicas() | std::views::take(8))
        eight.push_back(replica.identity);
    for (const auto& servers : {eight, {}}) {
        for (const Duration span : std::initializer_list<Duration>{5min, 15min, 1h, 3h, 6h, 24h, 7 * 24h,
                                                                   30 * 24h, 90 * 24h, 400 * 24h})
            show(fmt::format("chart of {} replicas, {}",
                             servers.empty() ? BusyFleet::replicas : servers.size(), format_duration(span)),
                 median_of(
                     5,
                     [&] { history::Reader(file).chart({.range = {end - span, end}, .servers = servers}); }),
                 100);
    }
    for (const Duration age : std::initializer_list<Duration>{1min, 30h, 20 * 24h, 390 * 24h})
        show("jump back by " + format_duration(age),
             median_of(5, [&] { history::Reader(file).snapshot_at(end - age).value(); }), 100);
}

void time_starting(const fs::path& file) {
    const auto start = [](const fs::path& history) {
        return median_of(9, [&] { history::Recorder(history).flush(); });
    };
    const auto empty = start(file.string() + ".empty");
    show("start-up, against an empty history", start(file), empty.wall);
}

/// One commit a poll, over the turn of an hour, with its roll-ups, removals and checkpoints.
void measure_writing(const fs::path& file) {
    constexpr int polls = 3700;
    BusyFleet fleet(end);
    const auto before = bytes_written();
    const auto time = median_of(1, [&] {
        history::Writer writer(file);
        for (int poll = 0; poll < polls; ++poll)
            fleet.record(writer, 1);
    });
    show("written a second", static_cast<double>(bytes_written() - before) / polls / 1000, "kB", 100,
         fmt::format("({:.1f} ms of processor)", time.cpu / polls));
    show("size of the file", static_cast<double>(history::size_on_disk(file)) / 1e6, "MB", 2000);
}

} // namespace
} // namespace relaylens::test

int main(int argc, char** argv) {
    using namespace relaylens::test;
    const std::string_view step = argc == 3 ? argv[1] : "";
    if (step == "fill") {
        make_full_history(argv[2], end);
    } else if (step == "read") {
        time_reading(argv[2]);
        time_starting(argv[2]);
    } else if (step == "write") {
        measure_writing(argv[2]);
    } else {
        fmt::print(stderr, "usage: history_bench fill|read|write FILE\n");
        return 2;
    }
}
