#include "models/mysql/binlog_dump.h"

#include "models/base/diagnostic_log.h"
#include "models/base/sql_quoting.h"
#include "models/binlog/small_events.h"

#include <errmsg.h>
#include <fmt/format.h>
#include <mysql.h>
#include <mysqld_error.h>

#include <algorithm>
#include <random>

namespace relaylens::mysql {
namespace {

constexpr unsigned stop_at_end_flag = 1;
constexpr unsigned mariadb_send_annotations_flag = 2;

/// Two readers with one id throw each other out, and on MariaDB so do a reader and a replica. People and
/// tools choose from the lower half.
unsigned random_server_id() {
    std::random_device random;
    return std::uniform_int_distribution<unsigned>(1U << 31)(random);
}

void append_u64(std::string& out, std::uint64_t number) {
    out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

/// In the layout of a Previous_gtids event. A server that knows no tags has logged none, so they are left
/// out for it.
std::string encode_gtid_set(const gtid::GtidSet& set, bool server_knows_tags) {
    const auto has_tag = [](const gtid::GtidSet::Entry& entry) { return !entry.origin.tag.empty(); };
    const bool tagged = server_knows_tags && std::ranges::any_of(set.entries(), has_tag);
    std::string entries;
    std::uint64_t count = 0;
    for (const auto& entry : set.entries()) {
        if (has_tag(entry) && !tagged)
            continue;
        ++count;
        entries.append(entry.origin.uuid.bytes.begin(), entry.origin.uuid.bytes.end());
        if (tagged)
            entries += static_cast<char>(entry.origin.tag.size() << 1) + entry.origin.tag;
        append_u64(entries, entry.intervals.size());
        for (const auto& [first, last] : entry.intervals) {
            append_u64(entries, first);
            append_u64(entries, static_cast<std::uint64_t>(last) + 1);
        }
    }
    std::string encoded;
    append_u64(encoded, tagged ? std::uint64_t{1} << 56 | count << 8 | 1 : count);
    return encoded + entries;
}

/// Servers renamed these variables, and each reads only its own spelling. With 'NONE', the Rotate that
/// comes before any format description has no checksum.
constexpr std::string_view dump_settings =
    "SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE', "
    "@master_heartbeat_period = 1000000000, @source_heartbeat_period = 1000000000, "
    "@mariadb_slave_capability = 4";

} // namespace

void throw_ended_early(const Connection& connection) {
    throw ServerError(
        CR_SERVER_LOST,
        fmt::format("{} stopped sending its binlog, as it does on shutting down", connection.address()));
}

BinlogDump::BinlogDump(Connection& connection, DumpStart start, AtLogEnd at_end)
    : connection_(connection), start_(std::move(start)), dump_(std::make_unique<MYSQL_RPL>()) {
    request(at_end);
    while (format_event_.empty()) {
        const auto event = fetch();
        if (event.empty())
            throw_ended_early(connection_);
        held_ = take(event);
    }
}

BinlogDump::~BinlogDump() {
    diagnostic("{}: binlog dump ends at {}:{}", connection_.log_name(), end_.file, end_.offset);
}

void BinlogDump::request(AtLogEnd at_end) {
    connection_.require_no_stuck_dump();
    std::string settings(dump_settings);
    if (const auto* position = std::get_if<gtid::MariadbPosition>(&start_))
        settings += ", @slave_connect_state = " + sql_string(position->text());
    const auto state = connection_.query(settings + "; SELECT @@global.log_bin, CURRENT_USER()");
    if (state.rows.at(0)[0] == "0")
        throw_binlog_off(connection_);
    account_ = state.rows[0][1].value_or("");

    const auto& dialect = connection_.dialect();
    dump_->start_position = first_event_offset;
    dump_->server_id = at_end == AtLogEnd::Wait ? random_server_id() : 0;
    dump_->flags = (at_end == AtLogEnd::Stop ? stop_at_end_flag : 0) |
                   (dialect.has_annotate_rows ? mariadb_send_annotations_flag : 0);
    std::string encoded;
    if (const auto* position = std::get_if<LogPosition>(&start_)) {
        if (position->offset > max_dump_offset)
            throw UnreadableLog(fmt::format("A server cannot start to read at {}, which is past 4 GB. "
                                            "Start earlier in that file.",
                                            position->text()));
        dump_->file_name = position->file.c_str();
        dump_->start_position = std::max(position->offset, first_event_offset);
    } else if (const auto* set = std::get_if<gtid::GtidSet>(&start_)) {
        encoded = encode_gtid_set(*set, dialect.has_tagged_gtids);
        dump_->flags |= MYSQL_RPL_GTID;
        dump_->gtid_set_arg = encoded.data();
        dump_->gtid_set_encoded_size = encoded.size();
    }
    if (diagnostics_enabled())
        diagnostic("{}: binlog dump {} '{}', {}", connection_.log_name(),
                   std::holds_alternative<LogPosition>(start_) ? "from" : "after",
                   std::visit([](const auto& place) { return place.text(); }, start_),
                   at_end == AtLogEnd::Wait ? "waiting for more" : "up to the end");
    if (mysql_binlog_open(connection_.handle(), dump_.get()) != 0)
        throw_explained();
}

std::optional<DumpedEvent> BinlogDump::next() {
    if (held_)
        return std::exchange(held_, std::nullopt);
    for (auto event = fetch(); !event.empty(); event = fetch()) {
        if (const auto stored = take(event))
            return stored;
    }
    return std::nullopt;
}

std::string_view BinlogDump::fetch() {
    if (mysql_binlog_fetch(connection_.handle(), dump_.get()) != 0)
        throw_explained();
    if (dump_->size == 0)
        return {};
    // A packet is a status byte and one event.
    const std::string_view event(reinterpret_cast<const char*>(dump_->buffer) + 1, dump_->size - 1);
    if (event.size() < binlog::header_size || binlog::announced_size(event) != event.size())
        throw UnreadableLog(fmt::format("{} sent {} bytes that are no event, at {}", connection_.address(),
                                        event.size(), end_.text()));
    return event;
}

std::optional<DumpedEvent> BinlogDump::take(std::string_view event) {
    using enum binlog::EventType;
    const binlog::Event header{.bytes = event};
    const auto type = header.type();
    const auto logged_end = header.logged_end_position();
    // MariaDB sends events in the clear, but still announces that the file is encrypted.
    if (type == Heartbeat || type == HeartbeatV2 || type == StartEncryption)
        return std::nullopt;
    if (header.flags() & binlog::event_flag::artificial) {
        if (type == Rotate) {
            const auto place = binlog::parse_rotate(binlog::event_at(event, 0, format_));
            end_ = {std::string(place.file), place.position};
        }
        return std::nullopt;
    }
    if (type == FormatDescription) {
        format_ = binlog::parse_format(event);
        format_event_ = event;
        if (logged_end == 0) // A copy, for a reader that starts in mid-file.
            return std::nullopt;
        end_.offset = first_event_offset;
    }
    end_.offset += event.size();
    // The logged end reveals what the server has skipped. It wraps at 4 GB, and newer MariaDB may omit it.
    if (logged_end != 0)
        end_.offset += static_cast<std::uint32_t>(logged_end - end_.offset);
    return DumpedEvent{event, end_.offset - event.size()};
}

void BinlogDump::throw_explained() {
    const auto code = mysql_errno(connection_.handle());
    const std::string_view reason = mysql_error(connection_.handle());
    const auto& address = connection_.address();
    diagnostic("{}: binlog dump fails with error {}", connection_.log_name(), code);
    if (code == ER_SPECIFIC_ACCESS_DENIED_ERROR)
        throw_missing_grant(connection_, account_, "REPLICATION SLAVE", "read the binlog");
    if (code != ER_SOURCE_FATAL_ERROR_READING_BINLOG)
        connection_.throw_last_error();

    // One error number stands for many causes.
    const auto* position = std::get_if<LogPosition>(&start_);
    if (position && reason.contains("Could not find first log file name"))
        throw LogPurged(fmt::format("{} has no binlog {}: it was purged, or never had that name. Start in "
                                    "a file that SHOW BINARY LOGS lists, or read a backup of the binlogs.",
                                    address, position->file));
    if (reason.contains("purged"))
        throw LogPurged(fmt::format("{} has purged the binlogs that held the transactions asked for. Start "
                                    "later, or read a backup of the binlogs. It says: {}",
                                    address, reason));
    throw UnreadableLog(fmt::format("{} cannot send its binlog: {}", address, reason));
}

} // namespace relaylens::mysql
