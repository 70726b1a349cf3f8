#include "models/log/cache/log_copy.h"

#include "models/base/text.h"
#include "models/log/cache/disk.h"
#include "models/platform/io/files.h"

#include <algorithm>

namespace relaylens::log {
namespace {

/// Hidden, like the locks, so that `mysqlbinlog FOLDER/*` gets only binlogs.
constexpr std::string_view manifest_name = ".ledger";
/// The manifest as it was before the first new segment, then a line for each of those. A copy without this
/// file, as from a release that always kept its captures, has none.
constexpr std::string_view journal_name = ".new";
constexpr std::string_view segment_key = "segment ";

} // namespace

OpenResult LogCopy::lock() const {
    auto held = OpenFile::lock(folder_, Lock::Exclusive);
    if (!held)
        throw CaptureErased();
    return held;
}

std::vector<Segment> LogCopy::segments() const {
    const auto held = OpenFile::lock(folder_, Lock::Shared);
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
    return CacheManifest::parse(read_small_file(folder_ / manifest_name).value_or(""));
}

void LogCopy::edit_manifest(const std::function<void(CacheManifest&)>& change) const {
    const auto held = lock();
    CacheManifest edited = manifest();
    const std::string before = edited.text();
    change(edited);
    if (const std::string after = edited.text(); after != before)
        replace_file(folder_ / manifest_name, after);
}

void LogCopy::note_if_room(const std::function<void(CacheManifest&)>& change) const {
    try {
        edit_manifest(change);
    } catch (const SystemError& failure) {
        if (!is_out_of_space(failure.code()))
            throw;
    }
}

OpenFile LogCopy::try_claim(Right right) const {
    const auto held = lock();
    const auto path = folder_ / (right == Right::PastTheEnd ? ".stream-lock" : ".fetch-lock");
    auto claim = claim_segment(path, OpenMode::CreateIfMissing);
    if (!claim && claim.error() != std::errc::operation_would_block)
        throw SystemError("Cannot lock " + path.string(), claim.error());
    return std::move(claim).value_or(OpenFile());
}

OpenFile LogCopy::open_segment(const LogPosition& start, binlog::Bytes format_event) const {
    const auto held = lock();
    const auto path = folder_ / segment_name(start);
    const auto exists = read_segment(path);
    // It is noted first, so that no crash leaves rows that nothing would erase.
    if (!exists || exists->empty())
        note_new_segment(path.filename());
    auto file = claim_segment(path, exists ? OpenMode::Write : OpenMode::CreateIfMissing);
    if (!file)
        throw SystemError("Cannot write " + path.string(), file.error());
    if (!exists) {
        try {
            file->truncate(0);
            file->write_at(0, std::string(binlog::file_magic).append(format_event));
        } catch (const Error&) {
            try_remove(path);
            throw;
        }
    }
    mark_in_use(*file);
    return std::move(*file);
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
    try_remove(folder_ / journal_name);
}

void LogCopy::erase_new() const {
    const auto held = OpenFile::lock(folder_, Lock::Exclusive);
    const auto journal = read_small_file(folder_ / journal_name);
    if (!journal)
        return;
    const auto names = new_segments();
    for (const auto& path : entries_of(folder_)) {
        if (std::error_code failure; names.contains(path.filename()) && !remove(path, failure) && failure)
            throw SystemError("Cannot erase " + path.string(), failure);
    }
    // The GTIDs that the new ones had reached would hide the gap that they leave.
    CacheManifest before = CacheManifest::parse(*journal);
    before.oldest_file = manifest().oldest_file;
    replace_file(folder_ / manifest_name, before.text());
    keep_new();
}

bool LogCopy::repair(const Segment& segment) const {
    const auto held = OpenFile::lock(folder_, Lock::Exclusive);
    const auto file = claim_segment(segment.path);
    if (!file)
        return false;
    const std::uint64_t size = find_end(segment).size;
    return size == segment.head_size ? try_remove(segment.path) : !close_segment(*file, size);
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
        const auto held = OpenFile::lock(folder_, Lock::Exclusive);
        // The file goes first, as the disk may have no room for a new manifest.
        if (const auto file = claim_segment(segment.path); !file || !try_remove(segment.path))
            return false;
    }
    note_if_room([&](CacheManifest& manifest) {
        LogSpan span{segment.start, segment.end()};
        // Taking in the quiet before it joins it to the file dropped before, which keeps the manifest short.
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
