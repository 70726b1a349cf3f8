#include "models/trace/inquiry/fetch.h"

#include "models/base/credentials.h"
#include "models/base/text.h"
#include "models/log/browse/outline.h"
#include "models/log/server/locate.h"
#include "models/mysql/binlog_dump.h"

#include <fmt/format.h>

namespace relaylens::trace {
namespace {

using binlog::Transaction;

/// The `end_log_pos` that an error quotes wraps at 4 GB.
bool ends_at(std::uint64_t position, std::size_t size, std::optional<std::uint64_t> end) {
    return end == ((position + size) & mysql::max_dump_offset);
}

class Excerpter : public binlog::Visitor {
public:
    Excerpter(std::optional<std::uint64_t> failing_event_end, log::ChangeWriter* also)
        : failing_event_end_(failing_event_end), also_(also) {}

    std::vector<Excerpt> excerpts;

    bool has_enough() const {
        const Excerpt& excerpt = excerpts.back();
        return excerpt.whole || (read_to_ - excerpt.head.position > Fetcher::max_bytes &&
                                 read_to_ > failing_event_end_.value_or(0));
    }

    void on_begin(const Transaction& transaction) override {
        excerpts.push_back({transaction, transaction.position + transaction.gtid.transaction_size});
        rows_query_.clear();
        gap_ = false;
        if (also_)
            also_->begin(unused_, transaction);
    }

    void on_event(const binlog::Event& event) override {
        if (!event.inside_payload)
            read_to_ = event.position + event.bytes.size();
        failing_ = !event.inside_payload && ends_at(event.position, event.bytes.size(), failing_event_end_);
        if (event.type() == binlog::EventType::RowsQuery || event.type() == binlog::EventType::AnnotateRows)
            rows_query_ = without_credentials(log::one_line(binlog::parse_rows_query(event), max_rows_query));
    }

    void on_rows(const Transaction& transaction, const binlog::RowsEvent& event) override {
        RowCounts& counts = excerpts.back().rows[printable(event.table->full_name())];
        std::uint64_t& count = event.action == binlog::RowAction::Insert   ? counts.inserted
                               : event.action == binlog::RowAction::Update ? counts.updated
                                                                           : counts.deleted;
        if (!also_ && !has_room()) {
            count += binlog::count_rows(event);
            gap_ = true;
            return;
        }
        for (reader_.start(event); const binlog::Row* row = reader_.next(); ++count) {
            if (also_)
                also_->row(unused_, transaction, event, *row);
            if (has_room())
                keep(change_of(event, *row)).sql = rows_query_;
            else
                gap_ = true;
        }
    }

    void on_statement(const Transaction& transaction, const binlog::Statement& statement) override {
        const bool upkeep = is_upkeep(statement.query);
        if (also_ && !upkeep)
            also_->statement(unused_, transaction, statement);
        Excerpt& excerpt = excerpts.back();
        if (auto change = change_of(statement.query)) {
            const bool ddl = statement.query.kind == binlog::QueryKind::Ddl;
            if (has_room())
                keep(std::move(*change));
            ++(upkeep ? excerpt.upkeep : ddl ? excerpt.ddl : excerpt.statements);
            gap_ = true;
        }
    }

    void on_end(const Transaction& transaction, binlog::Outcome outcome, std::uint64_t end) override {
        excerpts.back().whole = true;
        excerpts.back().end_position = end;
        if (also_)
            also_->end(unused_, transaction, outcome);
    }

private:
    static constexpr std::size_t max_rows_query = 2000;

    bool has_room() const { return failing_ || excerpts.back().changes.size() < Excerpt::max_changes; }

    Change& keep(Change change) {
        change.number = excerpts.back().change_count();
        change.in_failing_event = failing_;
        change.after_gap = gap_;
        return excerpts.back().changes.emplace_back(std::move(change));
    }

    std::optional<std::uint64_t> failing_event_end_;
    log::ChangeWriter* also_;
    TextBuffer unused_;
    binlog::RowReader reader_;
    std::string rows_query_;
    std::uint64_t read_to_ = 0;
    bool failing_ = false;
    bool gap_ = false;
};

/// Decodes only the first `most` transactions that `picks` takes.
void read_picked(mysql::BinlogDump& dump, binlog::DefinitionSource& definitions, std::size_t most, auto picks,
                 Excerpter& excerpter) {
    binlog::Decoder decoder(&definitions);
    bool reading = false;
    while (const auto dumped = dump.next()) {
        const auto event = binlog::event_at(dumped->bytes, dumped->offset, dump.format());
        if (binlog::is_gtid(event.type())) {
            reading = picks(event, binlog::parse_gtid(event));
            if (reading &&
                (excerpter.excerpts.empty() || excerpter.excerpts.back().head.file != dump.file() ||
                 !excerpter.excerpts.back().whole))
                decoder.set_state({.format = std::make_shared<binlog::Format>(dump.format())});
        }
        if (!reading)
            continue;
        decoder.decode({dump.file(), dumped->offset, dumped->bytes}, excerpter);
        reading = !excerpter.has_enough();
        if (!reading && excerpter.excerpts.size() >= most)
            return;
    }
}

/// The start of the transaction with the event that ends at `end`, or else `from`.
mysql::LogPosition holder_of_event(const mysql::ConnectionOptions& server, const mysql::LogPosition& from,
                                   std::uint64_t end, const std::stop_token& stop) {
    mysql::Connection connection(server, stop);
    mysql::BinlogDump dump(connection, from, mysql::AtLogEnd::Stop);
    mysql::LogPosition start = from;
    std::uint64_t passed = 0;
    while (const auto dumped = dump.next()) {
        if (binlog::is_gtid(binlog::Event{dumped->bytes}.type())) {
            if (passed > Fetcher::max_bytes)
                break;
            start = {dump.file(), dumped->offset};
        }
        if (ends_at(dumped->offset, dumped->bytes.size(), end))
            return start;
        passed += dumped->bytes.size();
    }
    return from;
}

} // namespace

Fetcher::Fetcher(const mysql::ConnectionOptions& server, const std::stop_token& stop)
    : server_(mysql::with_dump_timeout(server)), stop_(stop), schema_({server}, stop) {}

Excerpt Fetcher::one(const log::Place& place, std::optional<std::uint64_t> failing_event_end,
                     log::ChangeWriter* also) {
    const auto* time = std::get_if<WallTime>(&place);
    const auto* position = std::get_if<log::FilePosition>(&place);
    auto start = log::locate(server_, place, stop_);
    mysql::LogPosition not_before = position ? mysql::LogPosition{position->file, position->position} : start;
    if (position && failing_event_end && start == not_before)
        start = not_before = holder_of_event(server_, start, *failing_event_end, stop_);

    mysql::Connection connection(server_, stop_);
    mysql::BinlogDump dump(connection, start, mysql::AtLogEnd::Stop);
    const auto is_it = [&](const binlog::Event& event, const binlog::GtidEvent& gtid) {
        if (!time)
            return mysql::LogPosition{dump.file(), event.position} >= not_before;
        if (gtid.commit_time != WallTime())
            return gtid.commit_time >= *time;
        return WallTime(std::chrono::seconds(event.timestamp() + 1)) > *time;
    };
    if (time && binlog::Event{dump.format_event()}.timestamp() > to_seconds(time->time_since_epoch()) + 1)
        throw mysql::LogPurged(fmt::format("{} has purged the binlog of that time. Read it from a backup of "
                                           "the binlogs or from a replica.",
                                           connection.address()));
    Excerpter excerpter(failing_event_end, also);
    read_picked(dump, schema_, 1, is_it, excerpter);
    if (excerpter.excerpts.empty())
        throw Error(fmt::format("{} has logged no transaction from {} on.", connection.address(),
                                log::place_text(place)));
    return std::move(excerpter.excerpts.front());
}

std::vector<Excerpt> Fetcher::some(const gtid::GtidSet& wanted, const gtid::GtidSet& executed,
                                   std::size_t most, log::ChangeWriter* also) {
    mysql::Connection connection(server_, stop_);
    mysql::BinlogDump dump(connection, executed - wanted, mysql::AtLogEnd::Stop);
    const auto is_wanted = [&](const binlog::Event&, const binlog::GtidEvent& gtid) {
        const auto* id = std::get_if<gtid::Gtid>(&gtid.id);
        return id && wanted.contains(*id);
    };
    Excerpter excerpter({}, also);
    read_picked(dump, schema_, std::min(wanted.count(), most), is_wanted, excerpter);
    return std::move(excerpter.excerpts);
}

} // namespace relaylens::trace
