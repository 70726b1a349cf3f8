#include "models/log/server/locate.h"

#include "models/log/server/binlog_reader.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::log {
namespace {

LogPosition head_of(const std::string& file) {
    return {file, mysql::first_event_offset};
}

bool lies_between_transactions(binlog::EventType type) {
    using enum binlog::EventType;
    return binlog::is_gtid(type) || type == Rotate || type == Stop || type == BinlogCheckpoint;
}

/// About `count` of them, evenly spread.
gtid::GtidSet samples_of(const gtid::GtidSet& set, std::uint64_t count) {
    const std::uint64_t stride = set.count() / count + 1;
    gtid::GtidSet samples;
    std::uint64_t to_pass = stride;
    for (const auto& [origin, intervals] : set.entries()) {
        for (const gtid::Interval& interval : intervals) {
            const std::uint64_t size = interval.last - interval.first + 1;
            for (; to_pass < size; to_pass += stride)
                samples.add({origin, interval.first + static_cast<std::int64_t>(to_pass)});
            to_pass -= size;
        }
    }
    return samples;
}

using LogFiles = std::vector<mysql::BinlogFile>;

class Locator {
public:
    Locator(const mysql::ConnectionOptions& server, const std::stop_token& stop)
        : server_(mysql::with_dump_timeout(server)), stop_(stop), connection_(server_, stop) {}

    LogFiles files() { return mysql::list_binlogs(connection_); }

    LogFiles::const_iterator file_holding(const LogFiles& files, WallTime time) const {
        // A file's creation is rounded down, so the file before it may hold up to a second more.
        return std::prev(std::partition_point(files.begin() + 1, files.end(), [&](const auto& file) {
            return creation_time(server_, file.name, stop_) + std::chrono::seconds(1) <= time;
        }));
    }

    LogPosition operator()(WallTime time) {
        constexpr std::uint64_t read_whole = 4 << 20;
        const auto all = files();
        const auto file = file_holding(all, time);
        // Only MySQL 8 and later log commit times. Other times need not rise from one transaction to the
        // next.
        if (file->size <= read_whole || !connection_.dialect().has_commit_timestamps)
            return head_of(file->name);
        const auto state = gtid_state();
        if (!state.searchable)
            return head_of(file->name);
        const auto through = file + 1 == all.end() ? state.executed : gtids_before(std::next(file)->name);
        const auto samples = samples_of(through - gtids_before(file->name) - state.purged, 256);
        return last_before(time, file->name, (through | state.purged) - samples);
    }

    LogPosition operator()(const FilePosition& place) {
        LogPosition wanted{place.file, place.position};
        if (wanted.offset <= mysql::first_event_offset || wanted.offset > mysql::max_dump_offset)
            return head_of(wanted.file);
        try {
            BinlogReader reader(connection_, {wanted});
            const auto* event = reader.next_event();
            if (!event || reader.position().file != wanted.file ||
                (event->position == wanted.offset && lies_between_transactions(event->type())))
                return wanted;
        } catch (const mysql::UnreadableLog&) {
            return head_of(wanted.file);
        }
        return head_of(wanted.file);
    }

    LogPosition operator()(const gtid::Gtid& wanted) {
        if (connection_.dialect().gtids != replication::GtidKind::Uuid)
            throw_unknown(wanted.text());
        const auto state = gtid_state();
        if (!state.executed.contains(wanted))
            throw_unknown(wanted.text());
        if (state.purged.contains(wanted))
            throw_purged(wanted.text());
        if (!state.searchable)
            return scan_for(wanted, head_of(""));
        return scan_for(wanted, state.executed - gtid::GtidSet(wanted));
    }

    LogPosition operator()(const gtid::MariadbGtid& wanted) {
        if (connection_.dialect().gtids != replication::GtidKind::Domain)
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
    struct GtidState {
        gtid::GtidSet executed, purged;
        bool searchable; ///< Unless gtid_mode is ON, the server refuses to search by GTID.
    };

    GtidState gtid_state() {
        const auto state =
            connection_.query("SELECT @@global.gtid_executed, @@global.gtid_purged, @@global.gtid_mode");
        const auto& row = state.rows.at(0);
        return {gtid::GtidSet::parse(row[0].value_or("")), gtid::GtidSet::parse(row[1].value_or("")),
                row[2] == "ON"};
    }

    gtid::GtidSet gtids_before(const std::string& file) const {
        BinlogReader reader(server_, {head_of(file)}, stop_);
        reader.require_event(); // The format description.
        const auto& list = reader.require_event();
        return list.type() == binlog::EventType::PreviousGtids ? binlog::parse_previous_gtids(list)
                                                               : gtid::GtidSet();
    }

    /// The server reads through the file, but sends only the transactions that are not `left_out`.
    LogPosition last_before(WallTime time, const std::string& file, gtid::GtidSet left_out) {
        LogPosition last = head_of(file);
        try {
            BinlogReader reader(connection_, {std::move(left_out)});
            while (const auto* next = reader.next_transaction()) {
                const WallTime committed = next->gtid.commit_time;
                if (next->file != file || committed == WallTime() || committed >= time ||
                    next->position > mysql::max_dump_offset)
                    break;
                last.offset = next->position;
            }
        } catch (const mysql::UnreadableLog&) {
            // The file has transactions from before gtid_mode was ON.
            return last;
        } catch (const mysql::LogPurged&) {
            // A replica that does not log what it applies counts that as purged, and has applied more.
            return last;
        }
        return last;
    }

    LogPosition scan_for(const binlog::TransactionId& wanted, mysql::DumpStart start) {
        BinlogReader reader(connection_, {std::move(start)});
        while (const auto* next = reader.next_transaction()) {
            if (next->gtid.id == wanted)
                return {next->file, next->position};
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
    mysql::Connection connection_;
};

} // namespace

LogPosition locate(const mysql::ConnectionOptions& server, const Place& place, const std::stop_token& stop) {
    return std::visit(Locator(server, stop), place);
}

LogPosition locate_file(const mysql::ConnectionOptions& server, WallTime time, const std::stop_token& stop) {
    Locator locator(server, stop);
    const auto files = locator.files();
    return head_of(locator.file_holding(files, time)->name);
}

WallTime creation_time(const mysql::ConnectionOptions& server, const std::string& file,
                       const std::stop_token& stop) {
    return BinlogReader(server, {head_of(file)}, stop).file_created();
}

} // namespace relaylens::log
