#include "models/trace/excerpt/fetch.h"

#include "models/base/text.h"
#include "models/log/browse/outline.h"
#include "models/log/server/binlog_reader.h"
#include "models/log/server/locate.h"
#include "models/sql/credentials.h"

#include <fmt/format.h>

namespace relaylens::trace {
namespace {

using namespace std::chrono_literals;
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

    void on_begin(const Transaction& transaction) override {
        excerpts.push_back({transaction, transaction.position + transaction.gtid.transaction_size});
        rows_query_.clear();
        gap_ = false;
        if (also_)
            also_->begin(unused_, transaction);
    }

    void on_event(const binlog::Event& event) override {
        failing_ = !event.inside_payload && ends_at(event.position, event.bytes.size(), failing_event_end_);
        if (event.type() == binlog::EventType::RowsQuery || event.type() == binlog::EventType::AnnotateRows)
            rows_query_ =
                sql::without_credentials(log::one_line(binlog::parse_rows_query(event), max_rows_query));
    }

    void on_rows(const Transaction& transaction, const binlog::RowsEvent& event) override {
        binlog::RowCounter& rows = excerpts.back().rows;
        if (!also_ && !has_room()) {
            rows.add(event);
            gap_ = true;
            return;
        }
        for (reader_.start(event); const binlog::Row* row = reader_.next(); rows.add(event, *row)) {
            if (also_)
                also_->row(unused_, transaction, event, *row);
            if (has_room())
                keep(change_of(event, *row)).sql = rows_query_;
            else
                gap_ = true;
        }
    }

    void on_statement(const Transaction& transaction, const binlog::Statement& statement) override {
        const bool maintenance = is_maintenance(statement.query);
        if (also_ && !maintenance)
            also_->statement(unused_, transaction, statement);
        Excerpt& excerpt = excerpts.back();
        if (auto change = change_of(statement.query)) {
            const bool ddl = statement.query.kind == binlog::QueryKind::Ddl;
            if (has_room())
                keep(std::move(*change));
            ++(maintenance ? excerpt.maintenance : ddl ? excerpt.ddl : excerpt.statements);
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
    bool failing_ = false;
    bool gap_ = false;
};

/// The start of the transaction with the event that ends at `end`, or else `from`.
mysql::LogPosition holder_of_event(const mysql::ConnectionOptions& server, const mysql::LogPosition& from,
                                   std::uint64_t end, const std::stop_token& stop) {
    log::BinlogReader reader(server, {from}, stop);
    while (const auto* event = reader.next_event()) {
        if (binlog::is_gtid(event->type()) && reader.bytes_read() > Fetcher::max_bytes)
            break;
        if (const auto* holder = reader.transaction();
            holder && ends_at(event->position, event->bytes.size(), end))
            return {holder->file, holder->position};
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

    log::BinlogReader reader(server_, {start}, stop_, &schema_);
    if (time && reader.file_created() > *time + 1s)
        throw mysql::LogPurged(fmt::format("{} has purged the binlog of that time. Read it from a backup of "
                                           "the binlogs or from a replica.",
                                           server_.address()));
    const auto is_it = [&](const Transaction& transaction) {
        if (!time)
            return mysql::LogPosition{transaction.file, transaction.position} >= not_before;
        const bool in_whole_seconds = transaction.gtid.commit_time == WallTime();
        return in_whole_seconds ? transaction.time + 1s > *time : transaction.time >= *time;
    };
    while (const auto* next = reader.next_transaction()) {
        if (!is_it(*next))
            continue;
        const auto to_failing_event =
            std::max(failing_event_end.value_or(0), next->position) - next->position;
        Excerpter excerpter(failing_event_end, also);
        reader.decode_transaction(excerpter, std::max(max_bytes, to_failing_event) + 1);
        return std::move(excerpter.excerpts.front());
    }
    throw Error(
        fmt::format("{} has logged no transaction from {} on.", server_.address(), log::place_text(place)));
}

std::vector<Excerpt> Fetcher::some(const gtid::GtidSet& wanted, const gtid::GtidSet& executed,
                                   std::size_t max_count, log::ChangeWriter* also) {
    log::BinlogReader reader(server_, {executed - wanted}, stop_, &schema_);
    Excerpter excerpter({}, also);
    while (excerpter.excerpts.size() < std::min(wanted.count(), max_count) && reader.next_transaction()) {
        if (const auto* id = std::get_if<gtid::Gtid>(&reader.transaction()->gtid.id);
            id && wanted.contains(*id))
            reader.decode_transaction(excerpter, max_bytes + 1);
    }
    return std::move(excerpter.excerpts);
}

} // namespace relaylens::trace
