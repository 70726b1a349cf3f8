#pragma once

#include "models/binlog/event.h"

// What reading a log from a file and from a pipe have in common.
namespace relaylens::log {

/// Throws an Error that says what to do, unless `head` is the start of a log, however short.
void require_log(std::string_view name, binlog::Bytes head);

/// Whether `head` is the start of an encrypted log, or of an archive that cannot be looked into.
bool may_hide_log(binlog::Bytes head);

/// The bytes that the whole events at the start of `bytes` take. Stops before an impossible size, and throws
/// LogFault for it only when it is the first.
std::size_t whole_events_size(std::string_view file, std::uint64_t position, binlog::Bytes bytes);

/// What is left at the end of a log after its last whole event.
struct LogTail {
    std::string_view file;
    std::uint64_t position = 0;
    std::uint64_t size = 0;
    binlog::Bytes head; ///< At least a header, if there is that much.
};

/// Throws LogFault unless the tail is empty, or is an event that the server is still writing.
/// `format` is the log's first, if it has one.
void require_sound_tail(const LogTail& tail, const binlog::Format* format, bool is_last_log);

/// Whether the server may still be writing a log, judging by its first format and some of its last events.
bool may_be_growing(const binlog::Format& format, binlog::Bytes last_events);

} // namespace relaylens::log
