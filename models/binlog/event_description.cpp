#include "models/binlog/event_description.h"

#include "models/base/digits.h"
#include "models/base/text.h"
#include "models/base/utf8.h"
#include "models/binlog/gtid_event.h"
#include "models/binlog/payload.h"
#include "models/binlog/query_event.h"
#include "models/binlog/rows_event.h"
#include "models/binlog/small_events.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace relaylens::binlog {
namespace {

std::string gtid_list_text(const Event& event) {
    std::vector<std::string> texts;
    for (const auto& gtid : parse_gtid_list(event))
        texts.push_back(gtid.text());
    return fmt::to_string(fmt::join(texts, ","));
}

std::string context_text(const Event& event, const Format& format) {
    StatementContext context;
    context.add(event, format);
    if (context.rand_seeds)
        return fmt::format("rand_seed1={},rand_seed2={}", (*context.rand_seeds)[0], (*context.rand_seeds)[1]);
    if (!context.variables.empty())
        return fmt::format("@`{}`={}", context.variables[0].name, context.variables[0].literal);
    return context.insert_id ? fmt::format("INSERT_ID={}", *context.insert_id)
                             : fmt::format("LAST_INSERT_ID={}", *context.last_insert_id);
}

std::string description(const Event& event, const Format& format) {
    if (is_gtid(event.type()))
        return event.type() == EventType::AnonymousGtid ? "anonymous" : id_text(parse_gtid(event).id);
    if (is_rows(event.type()))
        return fmt::format("table id {}{}", table_id_of(event, format),
                           ends_statement(event, format) ? ", ends the statement" : "");
    if (ByteBuffer inflated; is_query(event.type()))
        return sql_text(parse_query(event, format, inflated));
    const auto place_text = [](const LogPlace& place) {
        return fmt::format("{}:{}", place.file, place.position);
    };
    Cursor body(event.body);
    switch (event.type()) {
        using enum EventType;
    case FormatDescription: return "server " + parse_format(event.bytes).server_version;
    case Rotate: return place_text(parse_rotate(event));
    case Heartbeat:
    case HeartbeatV2: return place_text(parse_heartbeat(event));
    case Xid: return fmt::format("COMMIT (xid {})", body.u64());
    case RowsQuery:
    case AnnotateRows: return std::string(parse_rows_query(event).substr(0, max_field_text + 1));
    case PreviousGtids: return parse_previous_gtids(event).text();
    case MariadbGtidList: return gtid_list_text(event);
    case BinlogCheckpoint: return std::string(body.take(body.u32()));
    case Incident: return parse_incident(event);
    case Intvar:
    case Rand:
    case UserVar: return context_text(event, format);
    case XaPrepare: return parse_xa_prepare(event).sql();
    case TableMap: {
        const Table table = parse_table_map(event, format);
        return fmt::format("table id {}: {}", table.id, table.full_name());
    }
    case TransactionPayload: {
        const Payload payload = parse_payload(event);
        return payload.compressed ? fmt::format("zstd, {} from {}", format_bytes(payload.data.size()),
                                                format_bytes(payload.inflated_size))
                                  : "not compressed";
    }
    default: return event.body.empty() ? "" : bytes_text(event.body);
    }
}

} // namespace

std::string bytes_text(Bytes bytes) {
    constexpr std::size_t max_shown = 32;
    if (bytes.empty() || bytes.size() > max_shown)
        return format_count(bytes.size(), "byte");
    TextBuffer digits;
    write_hex(digits, bytes, HexCase::Upper);
    return fmt::format("0x{}", digits.view());
}

std::string describe(const Event& event, const Format& format) {
    try {
        return beginning_of(description(event, format), max_field_text);
    } catch (const DecodeError& fault) {
        return fmt::format("unreadable: {}", fault.what());
    }
}

} // namespace relaylens::binlog
