#include "tests/bench/faults/verdict.h"

#include "models/log/cache/disk.h"
#include "models/log/cache/segment_index.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace relaylens::bench {

void judge(const demo::Server& server, const Era& era, const log::LogCopy& copy, Tally& tally) {
    const auto require = [&](bool holds, const std::string& otherwise) {
        if (!holds)
            throw Error(fmt::format("In log {}: {}\n{}", era.archive.filename().string(), otherwise,
                                    copy.manifest().text()));
    };
    log::SegmentIndex listed(copy, [&](const std::string& warning) { require(false, warning); });
    listed.follow(copy.repaired_segments(), {});
    const auto files = log::entries_of(era.archive);
    const auto logged = test::print_transactions(server, files);
    const auto captured = test::print_transactions(server, copy);
    require(listed.index()->bounds().size() == captured.size(),
            fmt::format("{} transactions are listed, and mysqlbinlog finds {} in the capture",
                        listed.index()->bounds().size(), captured.size()));

    std::set<std::size_t> after_missing;
    std::size_t next = 0;
    for (const test::PrintedTransaction& transaction : logged) {
        const std::string file = files.at(transaction.file).filename();
        if (next < captured.size() && transaction == captured[next]) {
            ++next;
        } else if (next == captured.size() && !era.settled) {
            ++tally.cut_off;
        } else {
            require(era.purged.contains(file),
                    fmt::format("this is missing from {}:\n{}", file, transaction.events));
            after_missing.insert(next);
            ++tally.in_gaps;
        }
    }
    if (next < captured.size())
        require(false, "this is doubled, out of order or foreign:\n" + captured[next].events);

    std::set<std::size_t> after_marks;
    for (const log::Gap& gap : listed.index()->gaps()) {
        require(gap.reason == log::Gap::Reason::Purged, "a gap says: " + gap_text(gap));
        // What follows the last captured transaction of a log that was cut off is counted above.
        if (std::to_underlying(gap.next) < captured.size() || era.settled)
            after_marks.insert(std::to_underlying(gap.next));
    }
    require(after_marks == after_missing,
            fmt::format("gaps are marked before {}, and transactions are missing before {}", after_marks,
                        after_missing));
    tally.logged += logged.size();
    tally.captured += captured.size();
    tally.gaps += after_marks.size();
}

} // namespace relaylens::bench
