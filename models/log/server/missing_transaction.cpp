#include "models/log/server/missing_transaction.h"

#include "models/binlog/event_time.h"
#include "models/log/server/binlog_reader.h"

namespace relaylens::log {
namespace {

/// When the statement after a GTID event was logged, if it says how long it ran. Of a transaction from
/// further upstream, that would include the lag.
WallTime statement_end(BinlogReader& reader) {
    const auto* event = reader.next_event();
    if (!event || event->type() != binlog::EventType::Query ||
        event->server_id() != reader.format_event().server_id())
        return {};
    ByteBuffer unused;
    const auto query = binlog::parse_query(*event, reader.format(), unused);
    return binlog::header_time(*event) + std::chrono::seconds(static_cast<std::int32_t>(query.seconds));
}

} // namespace

std::optional<TransactionStart> first_missing_transaction(const mysql::ConnectionOptions& source,
                                                          const mysql::DumpStart& executed,
                                                          const std::stop_token& stop) {
    BinlogReader reader(source, {executed}, stop);
    while (const auto* event = reader.next_event()) {
        if (!binlog::is_gtid(event->type()))
            continue;
        const auto if_logged = [](WallTime time) {
            return time == WallTime() ? std::nullopt : std::optional(time);
        };
        const auto& gtid = reader.transaction()->gtid;
        TransactionStart start{.position = {reader.position().file, event->position},
                               .gtid = gtid.id,
                               .logged_at = binlog::header_time(*event),
                               .immediate_commit = if_logged(gtid.commit_time),
                               .original_commit = if_logged(gtid.original_commit_time)};
        if (!start.immediate_commit)
            start.logged_at = std::max(start.logged_at, statement_end(reader));
        return start;
    }
    return std::nullopt;
}

} // namespace relaylens::log
