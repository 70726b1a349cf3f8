#pragma once

#include "models/base/byte_buffer.h"
#include "models/topology/server_status.h"

#include <string>

namespace relaylens::log {

using replication::LogPosition;

/// Whole events that are neighbours in one of the server's files, with the bytes that they have there.
/// A transaction may span chunks. Checksums are not verified yet.
struct StreamChunk {
    LogPosition position; ///< Of the first event.
    /// The format description event of that file. At offset 4, `events` begins with it too.
    std::string format;
    ByteBuffer events;

    LogPosition end() const { return {position.file, position.offset + events.size()}; }
};

} // namespace relaylens::log
