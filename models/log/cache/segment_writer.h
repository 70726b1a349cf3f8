#pragma once

#include "models/log/cache/capture_cache.h"

namespace relaylens::log {

/// Stores an unbroken run of a server's events in segments. The caller holds the right to write there.
class SegmentWriter {
public:
    /// The run begins at `from`, which lies between transactions.
    SegmentWriter(const CaptureCache& cache, LogCopy copy, LogPosition from);
    /// An unfinished transaction does not stay.
    ~SegmentWriter();

    /// Stores the events of `chunk` up to the first for which `ends_before` holds, which is asked only
    /// between transactions. Returns false if it did. Throws Error if the disk is full, or if a transaction
    /// exceeds the quota.
    bool append(const StreamChunk& chunk,
                const std::function<bool(const LogPosition&, binlog::EventType)>& ends_before = {});

    /// Begins the first segment before there is an event for it.
    void begin(binlog::Bytes format_event) { open(format_event); }

    /// Just past the last event that it was given.
    const LogPosition& position() const { return position_; }
    std::uint64_t bytes_written() const { return bytes_written_; }

private:
    void skip_to(const LogPosition& position);
    void open(binlog::Bytes format_event);
    void write(binlog::Bytes bytes);
    void reserve(std::uint64_t bytes);
    void close();

    const CaptureCache& cache_;
    LogCopy copy_;
    LogPosition position_;
    binlog::Boundaries boundaries_;
    GtidMarks marks_; ///< Of the whole transactions.
    binlog::TransactionId open_transaction_;

    OpenFile file_;
    std::filesystem::path path_;
    std::uint64_t size_ = 0;
    std::uint64_t whole_size_ = 0; ///< Up to the end of its last whole transaction.
    std::uint64_t full_size_ = 0;
    std::uint64_t room_ = 0;
    std::uint64_t bytes_written_ = 0;
};

} // namespace relaylens::log
