#pragma once

#include "models/binlog/cursor.h"
#include "models/binlog/input_limits.h"

#include <algorithm>
#include <array>
#include <string>

namespace relaylens::binlog {

/// The first bytes of a binlog or relay log. The format description follows, at position 4.
constexpr Bytes file_magic = "\xfe"
                             "bin";
constexpr std::size_t header_size = 19;
constexpr std::size_t checksum_size = 4;

enum class EventType : std::uint8_t {
    StartV3 = 1,
    Query = 2,
    Stop = 3,
    Rotate = 4,
    Intvar = 5,
    AppendBlock = 9,
    DeleteFile = 11,
    Rand = 13,
    UserVar = 14,
    FormatDescription = 15,
    Xid = 16,
    BeginLoadQuery = 17,
    ExecuteLoadQuery = 18,
    TableMap = 19,
    WriteRowsV1 = 23,
    UpdateRowsV1 = 24,
    DeleteRowsV1 = 25,
    Incident = 26,
    Heartbeat = 27,
    Ignorable = 28,
    RowsQuery = 29,
    WriteRows = 30,
    UpdateRows = 31,
    DeleteRows = 32,
    Gtid = 33,
    AnonymousGtid = 34,
    PreviousGtids = 35,
    TransactionContext = 36,
    ViewChange = 37,
    XaPrepare = 38,
    PartialUpdateRows = 39,
    TransactionPayload = 40,
    HeartbeatV2 = 41,
    TaggedGtid = 42,
    // MariaDB's own.
    AnnotateRows = 160,
    BinlogCheckpoint = 161,
    MariadbGtid = 162,
    MariadbGtidList = 163,
    StartEncryption = 164,
    CompressedQuery = 165,
    CompressedWriteRowsV1 = 166,
    CompressedUpdateRowsV1 = 167,
    CompressedDeleteRowsV1 = 168,
    CompressedWriteRows = 169,
    CompressedUpdateRows = 170,
    CompressedDeleteRows = 171,
};

/// As SHOW BINLOG EVENTS spells it: "Table_map". "Unknown (100)" for a type not listed above.
std::string event_name(EventType type);
bool is_known(EventType type);

// Whether parse_rows, parse_gtid or parse_query reads events of this type.
constexpr bool is_rows(EventType type) {
    using enum EventType;
    return (type >= WriteRows && type <= DeleteRows) || (type >= WriteRowsV1 && type <= DeleteRowsV1) ||
           type == PartialUpdateRows || (type >= CompressedWriteRowsV1 && type <= CompressedDeleteRows);
}
constexpr bool is_gtid(EventType type) {
    using enum EventType;
    return type == Gtid || type == AnonymousGtid || type == TaggedGtid || type == MariadbGtid;
}
constexpr bool is_query(EventType type) {
    using enum EventType;
    return type == Query || type == CompressedQuery || type == ExecuteLoadQuery;
}

namespace event_flag {
constexpr std::uint16_t in_use = 0x01; ///< On a format description: the server has not closed the file.
constexpr std::uint16_t thread_specific = 0x04;
constexpr std::uint16_t suppress_use = 0x08; ///< The query's schema is not to be made the default.
constexpr std::uint16_t artificial = 0x20;
constexpr std::uint16_t relay_log = 0x40; ///< Written by the replica, not copied from its source.
constexpr std::uint16_t ignorable = 0x80;
} // namespace event_flag

/// One whole event, as a view.
struct Event {
    Bytes bytes; ///< Header, body and checksum.
    Bytes body;
    /// Where it starts in its file; for an event inside a payload, where the payload starts.
    std::uint64_t position = 0;
    bool inside_payload = false;

    std::uint32_t timestamp() const { return load<std::uint32_t>(bytes.data()); }
    EventType type() const { return static_cast<EventType>(bytes[4]); }
    std::uint32_t server_id() const { return load<std::uint32_t>(bytes.data() + 5); }
    /// As logged: it may be 0, wrapped at 4 GB or another server's. Never navigate by it.
    std::uint32_t logged_end_position() const { return load<std::uint32_t>(bytes.data() + 13); }
    std::uint16_t flags() const { return load<std::uint16_t>(bytes.data() + 17); }
};

/// What a format description says of the events after it.
struct Format {
    std::string server_version; ///< "8.4.2", "10.11.6-MariaDB-log"
    std::uint32_t version = 0;  ///< 80402
    std::uint32_t created = 0;  ///< Not 0 in the first file after the server started.
    bool written_by_mariadb = false;
    bool checksums = false;
    bool in_use = false;
    bool relay_log = false;
    std::array<std::uint8_t, 256> post_header_sizes{}; ///< By event type.

    std::size_t post_header_size(EventType type) const {
        return post_header_sizes[static_cast<std::uint8_t>(type)];
    }
};

/// Reads a whole format description event, and verifies its checksum.
Format parse_format(Bytes event);

[[noreturn]] void throw_bad_event_size(std::uint32_t size);

/// The size that the header at the start of `bytes` announces; 0 if `bytes` is shorter than a header.
/// Throws DecodeError for a size that no event can have.
inline std::uint32_t announced_size(Bytes bytes) {
    if (bytes.size() < header_size)
        return 0;
    const auto size = load<std::uint32_t>(bytes.data() + 9);
    if (size < header_size || size > max_event_size) [[unlikely]]
        throw_bad_event_size(size);
    return size;
}

/// The event at the start of `bytes`, which must hold all of it. Does not verify the checksum.
inline Event event_at(Bytes bytes, std::uint64_t position, const Format& format) {
    Cursor stored(Cursor(bytes).take(std::max<std::size_t>(announced_size(bytes), header_size)));
    const Bytes whole = stored.rest();
    stored.take(header_size + (format.checksums ? checksum_size : 0));
    return {whole, {whole.data() + header_size, stored.left()}, position};
}

/// Throws DecodeError if the event has a checksum and it is wrong.
void verify_checksum(const Event& event);

} // namespace relaylens::binlog
