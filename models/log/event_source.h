#pragma once

#include "models/base/byte_buffer.h"
#include "models/binlog/decoder.h"

#include <stop_token>

namespace relaylens::log {

/// About this much stays in a core's cache from reading to writing.
constexpr std::size_t block_size = 256 << 10;

/// Whole events, checksums included, that follow each other in one log file.
struct Block {
    std::string file;           ///< Without its folder: "bin.000042".
    std::uint64_t position = 0; ///< Of the first event, in that file.
    ByteBuffer bytes;

    binlog::EventRun run() const { return {file, position, bytes.view()}; }
};

/// Logs, block by block. A format description comes before the events that it describes; after a jump it is
/// a block of its own. What exists only on the network (heartbeats, the opening Rotate) is left out.
class EventSource {
public:
    virtual ~EventSource() = default;

    /// Replaces `block` with the next events: about `block_size` bytes, more for one large event, fewer
    /// rather than wait. Waits for the first event if it must. Returns false at the end.
    /// Throws Cancelled, or an Error once all that is whole before the fault has been returned.
    /// Calls may come from different threads, but never at once.
    virtual bool read(Block& block, const std::stop_token& stop) = 0;

    /// After the end: whether the last log may go on, so that an unfinished transaction is no fault.
    virtual bool may_continue() const { return true; }
};

} // namespace relaylens::log
