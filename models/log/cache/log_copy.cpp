#include "models/log/cache/log_copy.h"

#include "models/base/config_file.h"
#include "models/base/files.h"
#include "models/base/text.h"
#include "models/log/cache/disk.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

namespace relaylens::log {
namespace {

/// Hidden, like the locks, so that `mysqlbinlog FOLDER/*` gets only binlogs.
constexpr std::string_view ledger_name = ".ledger";
/// The ledger as it was before the first new segment, then a line for each of those. A copy without this
/// file, as from a release that always kept its captures, has none.
constexpr std::string_view journal_name = ".new";
constexpr std::string_view segment_key = "segment ";

} // namespace

UniqueFd LogCopy::lock() const {
    UniqueFd held = lock_path(folder_, LOCK_EX);
    if (!held)
        throw CaptureErased();
    return held;
}

std::vector<Segment> LogCopy::segments() const {
    const UniqueFd held = lock_path(folder_, LOCK_SH);
    std::vector<Segment> segments;
    for (const auto& path : entries_of(folder_)) {
        if (auto segment = read_segment(path))
            segments.push_back(std::move(*segment));
    }
    std::ranges::sort(segments, {}, &Segment::start);
    return segments;
}

std::optional<WallTime> LogCopy::first_time() const {
    const auto paths = entries_of(folder_);
    return (paths.empty() ? std::nullopt : read_segment(paths.front())).transform([](const Segment& first) {
        return first.first_time;
    });
}

CacheManifest LogCopy::manifest() const {
    return CacheManifest::parse(read_small_file(folder_ / ledger_name).value_or(""));
}

void LogCopy::edit_ledger(const std::function<void(CacheManifest&)>& change) const {
    const UniqueFd held = lock();
    CacheManifest edited = manifest();
    const std::string before = edited.text();
    change(edited);
    if (const std::string after = edited.text(); after != before)
        replace_file(folder_ / ledger_name, after);
}

void LogCopy::note_if_room(const std::function<void(CacheManifest&)>& change) const {
    try {
        edit_ledger(change);
    } catch (const SystemError& failure) {
        if (failure.code() != ENOSPC && failure.code() != EDQUOT && failure.code() != EFBIG)
            throw;
    }
}

UniqueFd LogCopy::try_claim(Right right) const {
    const UniqueFd held = lock();
    const auto path = folder_ / (right == Right::PastTheEnd ? ".stream-lock" : ".fetch-lock");
    UniqueFd claim = claim_segment(path, O_CREAT);
    if (!claim && errno != EWOULDBLOCK)
        throw SystemError("Cannot lock " + path.string());
    return claim;
}

UniqueFd LogCopy::open_segment(const LogPosition& start, binlog::Bytes format_event) const {
    const UniqueFd held = lock();
    const auto path = folder_ / segment_name(start);
    const auto exists = read_segment(path);
    // It is noted first, so that no crash leaves rows that nothing would erase.
    if (!exists || exists->empty())
        note_new_segment(path.filename());
    UniqueFd file = claim_segment(path, exists ? 0 : O_CREAT | O_TRUNC);
    if (file && !exists) {
        try {
            write_all(file.get(), std::string(binlog::file_magic).append(format_event), path.native());
        } catch (const Error&) {
            ::unlink(path.c_str());
            throw;
        }
    }
    if (!file || !mark_in_use(file) || ::lseek(file.get(), 0, SEEK_END) < 0)
        throw SystemError("Cannot write " + path.string());
    return file;
}

std::set<std::string> LogCopy::new_segments() const {
    std::set<std::string> names;
    const std::string journal = read_small_file(folder_ / journal_name).value_or("");
    for (const std::string_view line : split(journal, '\n')) {
        if (line.starts_with(segment_key))
            names.emplace(line.substr(segment_key.size()));
    }
    return names;
}

void LogCopy::note_new_segment(const std::string& name) const {
    const auto journal = read_small_file(folder_ / journal_name);
    std::string text = (journal ? CacheManifest::parse(*journal) : manifest()).text();
    auto names = new_segments();
    std::erase_if(names, [&](const std::string& noted) { return !exists(folder_ / noted); });
    names.insert(name);
    for (const std::string& noted : names)
        text.append(segment_key).append(noted) += '\n';
    replace_file(folder_ / journal_name, text);
}

void LogCopy::keep_new() const {
    ::unlink((folder_ / journal_name).c_str());
}

void LogCopy::erase_new() const {
    const UniqueFd held = lock_path(folder_, LOCK_EX);
    const auto journal = read_small_file(folder_ / journal_name);
    if (!journal)
        return;
    const auto names = new_segments();
    for (const auto& path : entries_of(folder_)) {
        if (names.contains(path.filename()) && ::unlink(path.c_str()) != 0)
            throw SystemError("Cannot erase " + path.string());
    }
    // The GTIDs that the new ones had reached would hide the gap that they leave.
    CacheManifest before = CacheManifest::parse(*journal);
    before.oldest_file = manifest().oldest_file;
    replace_file(folder_ / ledger_name, before.text());
    keep_new();
}

bool LogCopy::repair(const Segment& segment) const {
    const UniqueFd held = lock_path(folder_, LOCK_EX);
    const UniqueFd file = claim_segment(segment.path);
    if (!file)
        return false;
    const std::uint64_t size = find_end(segment).size;
    return size == segment.head_size ? ::unlink(segment.path.c_str()) == 0 : close_segment(file, size);
}

std::vector<Segment> LogCopy::repaired_segments() const {
    std::vector<Segment> all = segments();
    bool repaired = false;
    for (const Segment& segment : all)
        repaired |= (segment.in_use || segment.empty()) && repair(segment);
    return repaired ? segments() : all;
}

bool LogCopy::drop(const Segment& segment) const {
    {
        const UniqueFd held = lock_path(folder_, LOCK_EX);
        // The file goes first, as the disk may have no room for a new ledger.
        if (const UniqueFd file = claim_segment(segment.path); !file || ::unlink(segment.path.c_str()) != 0)
            return false;
    }
    note_if_room([&](CacheManifest& manifest) {
        LogSpan span{segment.start, segment.end()};
        // Taking in the quiet before it joins it to the file dropped before, which keeps the ledger short.
        std::erase_if(manifest.quiet, [&](const LogSpan& quiet) {
            const bool joins =
                quiet.to == span.from && std::ranges::contains(manifest.dropped, quiet.from, &LogSpan::to);
            span.from = joins ? quiet.from : span.from;
            return joins;
        });
        add_span(manifest.dropped, span);
    });
    return true;
}

} // namespace relaylens::log
