#include "models/capture/locate.h"

#include "models/mysql/binlog_dump.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::capture {
namespace {

using mysql::AtLogEnd;
using mysql::BinlogDump;
using mysql::Connection;

LogPosition beginning_of(const std::string& file) {
    return {file, mysql::first_event_offset};
}

binlog::Event header_of(std::string_view event) {
    return {.bytes = event};
}

bool lies_between_transactions(binlog::EventType type) {
    using enum binlog::EventType;
    return binlog::is_gtid(type) || type == Rotate || type == Stop || type == BinlogCheckpoint;
}

class Locator {
public:
    Locator(const mysql::ConnectionOptions& server, const std::stop_token& stop)
        : server_(mysql::patient(server)), stop_(stop), connection_(server_, stop) {}

    LogPosition operator()(WallTime time) {
        // A file's creation is rounded down, so the file before it may hold up to a second more.
        const auto files = mysql::list_binlogs(connection_);
        const auto too_late = std::partition_point(files.begin() + 1, files.end(), [&](const auto& file) {
            return creation_time(server_, file.name, stop_) + std::chrono::seconds(1) <= time;
        });
        return beginning_of(std::prev(too_late)->name);
    }

    LogPosition operator()(const FilePosition& place) {
        LogPosition wanted{place.file, place.position};
        if (wanted.offset <= mysql::first_event_offset || wanted.offset > mysql::largest_dump_offset)
            return beginning_of(wanted.file);
        try {
            BinlogDump dump(connection_, wanted, AtLogEnd::Stop);
            const auto event = dump.next();
            if (!event || dump.file() != wanted.file ||
                (event->offset == wanted.offset && lies_between_transactions(header_of(event->bytes).type())))
                return wanted;
        } catch (const mysql::UnreadableLog&) {
            return beginning_of(wanted.file);
        }
        return beginning_of(wanted.file);
    }

    LogPosition operator()(const gtid::Gtid& wanted) {
        if (connection_.version().mariadb)
            throw_unknown(wanted.text());
        const auto state =
            connection_.query("SELECT @@global.gtid_executed, @@global.gtid_purged, @@global.gtid_mode");
        const auto& row = state.rows.at(0);
        const auto executed = gtid::GtidSet::parse(row[0].value_or(""));
        if (!executed.contains(wanted))
            throw_unknown(wanted.text());
        if (gtid::GtidSet::parse(row[1].value_or("")).contains(wanted))
            throw_purged(wanted.text());
        // In the other modes the server refuses to search by GTID.
        if (row[2] != "ON")
            return scan_for(wanted, beginning_of(""));
        return scan_for(wanted, executed - gtid::GtidSet(wanted));
    }

    LogPosition operator()(const gtid::MariadbGtid& wanted) {
        if (!connection_.version().mariadb)
            throw_unknown(wanted.text());
        const auto state = connection_.query("SELECT @@global.gtid_binlog_state, @@global.gtid_binlog_pos");
        const auto latest = gtid::MariadbPosition::parse(state.rows.at(0)[0].value_or(""));
        if (std::ranges::none_of(latest.gtids(), [&](const gtid::MariadbGtid& last) {
                return last.domain == wanted.domain && last.server_id == wanted.server_id &&
                       last.sequence >= wanted.sequence && wanted.sequence > 0;
            }))
            throw_unknown(wanted.text());
        auto before = gtid::MariadbPosition::parse(state.rows[0][1].value_or(""));
        before.advance({wanted.domain, wanted.server_id, wanted.sequence - 1});
        try {
            return scan_for(wanted, before);
        } catch (const mysql::LogPurged&) {
            throw_purged(wanted.text());
        }
    }

private:
    LogPosition scan_for(const binlog::TransactionId& wanted, mysql::DumpStart start) {
        BinlogDump dump(connection_, std::move(start), AtLogEnd::Stop);
        while (const auto dumped = dump.next()) {
            const auto event = binlog::event_at(dumped->bytes, dumped->offset, dump.format());
            if (binlog::is_gtid(event.type()) && binlog::parse_gtid(event).id == wanted)
                return {dump.file(), dumped->offset};
        }
        throw_unknown(binlog::id_text(wanted));
    }

    [[noreturn]] void throw_unknown(const std::string& id) const {
        throw Error(fmt::format("{} has no transaction {} in its binlog. Check the GTID, and the server.",
                                connection_.address(), id));
    }

    [[noreturn]] void throw_purged(const std::string& id) const {
        throw mysql::LogPurged(fmt::format("{} has purged the binlog that held {}. Start later, or read "
                                           "it from a backup of the binlogs or from a replica.",
                                           connection_.address(), id));
    }

    mysql::ConnectionOptions server_;
    std::stop_token stop_;
    Connection connection_;
};

} // namespace

LogPosition locate(const mysql::ConnectionOptions& server, const Place& place, const std::stop_token& stop) {
    return std::visit(Locator(server, stop), place);
}

WallTime creation_time(const mysql::ConnectionOptions& server, const std::string& file,
                       const std::stop_token& stop) {
    Connection connection(server, stop);
    const BinlogDump dump(connection, beginning_of(file), AtLogEnd::Stop);
    return WallTime(std::chrono::seconds(header_of(dump.format_event()).timestamp()));
}

} // namespace relaylens::capture
