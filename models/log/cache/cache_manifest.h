#pragma once

#include "models/log/cache/gtid_marks.h"
#include "models/log/index/gap.h"
#include "models/log/server/stream_chunk.h"

namespace relaylens::log {

/// From `from` up to, and without, `to`.
struct LogSpan {
    LogPosition from, to;

    bool overlaps(const LogSpan& other) const { return from < other.to && other.from < to; }
};

/// What is known of a server's log that its segments do not show.
struct CacheManifest {
    std::string identity; ///< See `identity_of`.
    /// The server had another log before this one.
    bool successor = false;
    /// Whether it has been followed live, or only fetched from here and there.
    bool streamed = false;
    /// The oldest file that the server had when it was last asked.
    std::string oldest_file;
    /// The log had come at least this far by the end of the last segment.
    GtidMarks marks;
    /// Known to hold no transaction.
    std::vector<LogSpan> quiet;
    /// Dropped for the quota.
    std::vector<LogSpan> dropped;
    /// What was last fetched on request, and when.
    LogSpan fetched;
    WallTime fetched_at;

    /// Why the transactions between two segments are missing; empty if there are none.
    std::optional<Gap::Reason> explain(const LogSpan& hole) const;

    /// Lines that it does not understand are passed over.
    static CacheManifest parse(std::string_view text);
    std::string text() const;
};

/// Keeps `spans` sorted, and joins those that touch.
void add_span(std::vector<LogSpan>& spans, const LogSpan& added);

} // namespace relaylens::log
