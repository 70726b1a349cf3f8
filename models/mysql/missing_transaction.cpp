#include "models/mysql/missing_transaction.h"

namespace relaylens::mysql {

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
        return TransactionStart{.position = {dump.file(), dumped->offset},
                                .gtid = gtid.id,
                                .logged_at = WallTime(std::chrono::seconds(event.timestamp())),
                                .immediate_commit = if_logged(gtid.commit_time),
                                .original_commit = if_logged(gtid.original_commit_time)};
    }
    return std::nullopt;
}

} // namespace relaylens::mysql
