#include "tests/bench/soak/footprint.h"

#include "models/platform/io/files.h"

#include <QApplication>
#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <ranges>

namespace relaylens::test {
namespace {

constexpr std::int64_t kilobyte = 1024, megabyte = kilobyte * kilobyte;
constexpr std::int64_t index_bytes_per_transaction = 48;
/// The Trace page keeps its last answer, and answers differ in size.
constexpr std::int64_t widgets_of_one_answer = 25;

std::int64_t entries_in(const std::filesystem::path& folder) {
    return std::ranges::distance(std::filesystem::directory_iterator(folder));
}

} // namespace

Footprint Footprint::now(std::int64_t indexed) {
    const auto status = read_file("/proc/self/status");
    const auto allocator = ::mallinfo2();
    return {.resident = std::stoll(status.substr(status.find("VmRSS:") + 6)) * kilobyte,
            .heap = static_cast<std::int64_t>(allocator.uordblks + allocator.hblkhd),
            .threads = entries_in("/proc/self/task"),
            .descriptors = entries_in("/proc/self/fd"),
            .widgets = QApplication::allWidgets().size(),
            .indexed = indexed};
}

void print_footprint(const Footprint& footprint) {
    fmt::println("{} KB resident, {} KB heap, {} threads, {} descriptors, {} widgets, {} indexed",
                 footprint.resident / kilobyte, footprint.heap / kilobyte, footprint.threads,
                 footprint.descriptors, footprint.widgets, footprint.indexed);
}

bool is_flat(std::span<const Footprint> samples) {
    const auto late = samples.last(samples.size() / 3);
    const auto middle = samples.last(2 * late.size()).first(late.size());
    const auto least = [](std::span<const Footprint> part, std::int64_t Footprint::* figure) {
        return std::ranges::min(part | std::views::transform(figure));
    };
    const auto max_indexed = std::ranges::max(late | std::views::transform(&Footprint::indexed));
    const auto index_growth = index_bytes_per_transaction *
                              std::max<std::int64_t>(0, max_indexed - least(middle, &Footprint::indexed));

    struct Figure {
        const char* name;
        std::int64_t Footprint::* member;
        std::int64_t allowance, unit;
    };
    fmt::println("\n{:<14}{:>14}{:>12}{:>10}", "Least", "middle third", "last third", "may add");
    bool flat = true;
    for (const auto& [name, member, allowance, unit] :
         {Figure{"resident, KB", &Footprint::resident, 8 * megabyte + index_growth, kilobyte},
          Figure{"heap, KB", &Footprint::heap, megabyte + index_growth, kilobyte},
          Figure{"threads", &Footprint::threads, 1, 1}, Figure{"descriptors", &Footprint::descriptors, 1, 1},
          Figure{"widgets", &Footprint::widgets, widgets_of_one_answer, 1}}) {
        const auto before = least(middle, member), after = least(late, member);
        const bool grew = after - before > allowance;
        fmt::println("{:<14}{:>14}{:>12}{:>10}  {}", name, before / unit, after / unit, allowance / unit,
                     grew ? "GREW" : "flat");
        flat = flat && !grew;
    }
    return flat;
}

} // namespace relaylens::test
