#include "models/mysql/missing_transaction.h"

#include "models/binlog/query_event.h"

namespace relaylens::mysql {
namespace {

/// When the statement after a GTID event was logged, if it says how long it ran. Of a transaction from
/// further upstream, that would include the lag.
WallTime statement_end(BinlogDump& dump) {
    const auto dumped = dump.next();
    if (!dumped)
        return {};
    const auto event = binlog::event_at(dumped->bytes, dumped->offset, dump.format());
    if (event.type() != binlog::EventType::Query ||
        event.server_id() != binlog::Event{dump.format_event()}.server_id())
        return {};
    ByteBuffer unused;
    const auto query = binlog::parse_query(event, dump.format(), unused);
    return WallTime(
        std::chrono::seconds(std::int64_t{event.timestamp()} + static_cast<std::int32_t>(query.seconds)));
}

} // namespace

std::optional<TransactionStart> first_missing_transaction(const ConnectionOptions& source,
                                                          const DumpStart& executed,
                                                          const std::stop_token& stop) {
    Connection connection(with_dump_timeout(source), stop);
    BinlogDump dump(connection, executed, AtLogEnd::Stop);
    while (const auto dumped = dump.next()) {
        const auto event = binlog::event_at(dumped->bytes, dumped->offset, dump.format());
        if (!binlog::is_gtid(event.type()))
            continue;
        const auto if_logged = [](WallTime time) {
            return time == WallTime() ? std::nullopt : std::optional(time);
        };
        const auto gtid = binlog::parse_gtid(event);
        TransactionStart start{.position = {dump.file(), dumped->offset},
                               .gtid = gtid.id,
                               .logged_at = WallTime(std::chrono::seconds(event.timestamp())),
                               .immediate_commit = if_logged(gtid.commit_time),
                               .original_commit = if_logged(gtid.original_commit_time)};
        if (!start.immediate_commit)
            start.logged_at = std::max(start.logged_at, statement_end(dump));
        return start;
    }
    return std::nullopt;
}

} // namespace relaylens::mysql
