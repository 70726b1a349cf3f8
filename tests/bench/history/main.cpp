#include "models/history/history_file.h"
#include "models/history/reader.h"
#include "models/history/recorder.h"
#include "models/platform/io/files.h"
#include "tests/bench/history/busy_fleet.h"
#include "tests/bench/history/figures.h"
#include "tests/bench/history/window_times.h"

#include <QApplication>
#include <fmt/format.h>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

WallTime end_of(const fs::path& file) {
    return history::Reader(file).extent().value().to;
}

std::uint64_t bytes_written() {
    const std::string counters = read_file("/proc/self/io");
    return std::stoull(counters.substr(counters.find("wchar:") + 6));
}

void time_starting(const fs::path& file) {
    const auto start = [](const fs::path& history) {
        return median_of(9, [&] { history::Recorder(history).flush(); });
    };
    const auto empty = start(file.string() + ".empty");
    show("start of recording, against an empty history", start(file), empty.wall * start_up_tolerance + 1);
}

/// One commit a poll, over the turn of an hour, with its roll-ups, removals and checkpoints.
void measure_writing(const fs::path& file) {
    constexpr int polls = 3700;
    BusyFleet fleet(end_of(file) + 999ms);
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
        // Up to a whole day, so that the daily summaries fall where they would.
        make_full_history(argv[2], std::chrono::floor<std::chrono::days>(relaylens::wall_now()));
    } else if (step == "read") {
        const QApplication application(argc, argv);
        time_window(argv[2], end_of(argv[2]));
        time_starting(argv[2]);
    } else if (step == "write") {
        measure_writing(argv[2]);
    } else {
        fmt::print(stderr, "usage: history_bench fill|read|write FILE\n");
        return 2;
    }
}
