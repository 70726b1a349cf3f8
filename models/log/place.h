#pragma once

#include "models/log/event_source.h"

#include <functional>

namespace relaylens::log {

struct FilePosition {
    std::string file; ///< Without its folder.
    std::uint64_t position = 0;

    bool operator==(const FilePosition&) const = default;
};

/// Where to start or stop in a log.
using Place = std::variant<WallTime, gtid::Gtid, gtid::MariadbGtid, FilePosition>;

/// Reads a TIME, a GTID or FILE:POS. Throws UsageError.
Place parse_place(std::string_view text, WallTime now);
std::string place_text(const Place& place);

/// Orders the files of one log: "bin.999999" comes before "bin.1000000".
std::strong_ordering compare_log_names(std::string_view left, std::string_view right);

/// False where only a log could tell.
bool surely_precedes(const Place& left, const Place& right);

/// An unbroken run of whole transactions. Both ends are included, except that a transaction which starts
/// at the position `to` is not.
struct Range {
    std::optional<Place> from;
    std::optional<Place> to;
    /// Told in a sentence of a part of the range that the logs lack, and reading goes on. If it is empty,
    /// reading fails there instead.
    std::function<void(const std::string&)> on_gap;
    /// Told where the range reaches past all that the server has logged, or past the last file. May be empty.
    std::function<void(const std::string&)> on_note;

    void report_gap(const std::string& sentence) const;
};

/// The part of `source` within `range`. The source may have skipped ahead, but not past `range.from`.
/// Reading fails at the end if a GTID or file that `range` names never came, and at once for a
/// start that is inside a transaction.
/// With `starts_at_from`, a FILE:POS has been found already, so the source need hold nothing of that file.
std::unique_ptr<EventSource> restrict_to(std::unique_ptr<EventSource> source, Range range,
                                         bool starts_at_from = false);

} // namespace relaylens::log
