#include "models/binlog/event.h"

#include "models/base/text.h"

#include <fmt/format.h>
#include <libdeflate.h>

namespace relaylens::binlog {
namespace {

constexpr std::string_view known_name(EventType type) {
    switch (type) {
        using enum EventType;
    case StartV3: return "Start_v3";
    case Query: return "Query";
    case Stop: return "Stop";
    case Rotate: return "Rotate";
    case Intvar: return "Intvar";
    case AppendBlock: return "Append_block";
    case DeleteFile: return "Delete_file";
    case Rand: return "RAND";
    case UserVar: return "User var";
    case FormatDescription: return "Format_desc";
    case Xid: return "Xid";
    case BeginLoadQuery: return "Begin_load_query";
    case ExecuteLoadQuery: return "Execute_load_query";
    case TableMap: return "Table_map";
    case WriteRowsV1: return "Write_rows_v1";
    case UpdateRowsV1: return "Update_rows_v1";
    case DeleteRowsV1: return "Delete_rows_v1";
    case Incident: return "Incident";
    case Heartbeat: return "Heartbeat";
    case Ignorable: return "Ignorable";
    case RowsQuery: return "Rows_query";
    case WriteRows: return "Write_rows";
    case UpdateRows: return "Update_rows";
    case DeleteRows: return "Delete_rows";
    case Gtid:
    case MariadbGtid: return "Gtid";
    case AnonymousGtid: return "Anonymous_Gtid";
    case PreviousGtids: return "Previous_gtids";
    case TransactionContext: return "Transaction_context";
    case ViewChange: return "View_change";
    case XaPrepare: return "XA_prepare";
    case PartialUpdateRows: return "Update_rows_partial";
    case TransactionPayload: return "Transaction_payload";
    case HeartbeatV2: return "Heartbeat_v2";
    case TaggedGtid: return "Gtid_tagged_log_event";
    case AnnotateRows: return "Annotate_rows";
    case BinlogCheckpoint: return "Binlog_checkpoint";
    case MariadbGtidList: return "Gtid_list";
    case StartEncryption: return "Start_encryption";
    case CompressedQuery: return "Query_compressed";
    case CompressedWriteRowsV1: return "Write_rows_compressed_v1";
    case CompressedUpdateRowsV1: return "Update_rows_compressed_v1";
    case CompressedDeleteRowsV1: return "Delete_rows_compressed_v1";
    case CompressedWriteRows: return "Write_rows_compressed";
    case CompressedUpdateRows: return "Update_rows_compressed";
    case CompressedDeleteRows: return "Delete_rows_compressed";
    }
    return {};
}

/// 80402 for "8.4.2-log".
std::uint32_t version_number(std::string_view text) {
    std::uint32_t version = 0;
    for (int part = 0; part < 3; ++part) {
        std::uint8_t number = 0;
        const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
        if (error != std::errc() || (part < 2 && (end == text.end() || *end != '.')))
            throw DecodeError("the format description names no server version");
        version = version * 100 + number;
        text = {part < 2 ? end + 1 : end, text.end()};
    }
    return version;
}

[[noreturn]] void throw_bad_checksum(std::uint32_t stored, std::uint32_t computed) {
    throw DecodeError(fmt::format("the checksum is wrong ({:08x} is stored, the bytes give {:08x}), so this "
                                  "event is damaged",
                                  stored, computed));
}

/// The server sets and clears the in-use flag without touching the checksum.
void verify_format_checksum(Bytes event) {
    constexpr std::size_t flags_offset = 17;
    std::string closed(event.substr(0, event.size() - checksum_size));
    closed[flags_offset] = static_cast<char>(closed[flags_offset] & ~event_flag::in_use);
    const auto stored = load<std::uint32_t>(event.data() + closed.size());
    if (const auto computed = libdeflate_crc32(0, closed.data(), closed.size()); computed != stored)
        throw_bad_checksum(stored, computed);
}

} // namespace

std::string event_name(EventType type) {
    return is_known(type) ? std::string(known_name(type))
                          : fmt::format("Unknown ({})", static_cast<unsigned>(type));
}

bool is_known(EventType type) {
    return !known_name(type).empty();
}

Format parse_format(Bytes event) {
    const Event header = event_at(event, 0, Format());
    if (header.type() == EventType::StartV3)
        throw DecodeError("this log was written by MySQL 4 or older, whose format is not supported");
    if (header.type() != EventType::FormatDescription)
        throw DecodeError("a log must start with a format description, and this event is none");

    Cursor body(header.body);
    if (const auto version = body.u16(); version != 4)
        throw DecodeError(fmt::format("the log's format is version {}, and only 4 is supported", version));
    Format format;
    const Bytes padded_version = body.take(50);
    format.server_version = padded_version.substr(0, padded_version.find('\0'));
    format.version = version_number(format.server_version);
    format.written_by_mariadb =
        format.server_version.contains("MariaDB") || format.server_version.contains("-maria-");
    format.created = body.u32();
    format.in_use = (header.flags() & event_flag::in_use) != 0;
    format.relay_log = (header.flags() & event_flag::relay_log) != 0;
    if (const auto size = body.u8(); size != header_size)
        throw DecodeError(fmt::format("event headers of {} bytes are not supported", size));

    Bytes sizes = body.rest();
    // Servers older than checksums know fewer types, so a damaged version cannot turn verification off.
    constexpr std::size_t max_types_before_checksums = 30;
    if (format.version >= (format.written_by_mariadb ? 50300 : 50601) ||
        (!format.written_by_mariadb && format.version / 100 != 505 &&
         sizes.size() > max_types_before_checksums)) {
        body.take(1 + checksum_size);
        sizes = sizes.substr(0, body.left());
        const auto algorithm = static_cast<std::uint8_t>(header.body[header.body.size() - 1 - checksum_size]);
        verify_format_checksum(header.bytes);
        if (algorithm > 1 && algorithm != 255)
            throw DecodeError(fmt::format("the checksum algorithm {} is unknown", algorithm));
        format.checksums = algorithm == 1;
    }
    std::ranges::copy(sizes.substr(0, 255), format.post_header_sizes.begin() + 1);
    return format;
}

void throw_bad_event_size(std::uint32_t size) {
    throw DecodeError(size < header_size
                          ? fmt::format("the event claims to have {} bytes, less than its header", size)
                          : fmt::format("the event claims to have {}, and the limit is {}",
                                        format_bytes(size), format_bytes(max_event_size)));
}

void verify_checksum(const Event& event) {
    const std::size_t covered = header_size + event.body.size();
    if (covered == event.bytes.size())
        return;
    const auto stored = load<std::uint32_t>(event.bytes.data() + covered);
    const auto computed = libdeflate_crc32(0, event.bytes.data(), covered);
    if (computed == stored) [[likely]]
        return;
    if (event.type() != EventType::FormatDescription)
        throw_bad_checksum(stored, computed);
    verify_format_checksum(event.bytes);
}

} // namespace relaylens::binlog
