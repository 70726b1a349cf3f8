#include "models/schema/schema_history.h"

#include "models/binlog/event_time.h"
#include "models/log/files/file_source.h"
#include "models/log/server/binlog_reader.h"
#include "models/log/server/locate.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::schema {
namespace {

using std::chrono::seconds;

/// Picks the schema changes out of events that come in order.
class ChangeFinder {
public:
    ChangeFinder(std::vector<LoggedChange>& found, const SearchProgress& progress)
        : found_(found), progress_(progress) {}

    void take(const std::string& file, const binlog::Event& event, const binlog::Format& format) {
        if (binlog::is_gtid(event.type())) {
            gtid_event_ = event.bytes;
            gtid_position_ = event.position;
        } else if (binlog::is_query(event.type())) {
            const auto query = binlog::parse_query(event, format, inflated_);
            if (query.kind == binlog::QueryKind::Ddl)
                record(file, event, query, format);
        }
        const auto before = std::exchange(bytes_, bytes_ + event.bytes.size());
        if (progress_ && before / log::block_size != bytes_ / log::block_size)
            progress_(bytes_);
    }

private:
    void record(const std::string& file, const binlog::Event& event, const binlog::Query& query,
                const binlog::Format& format) {
        const auto gtid = gtid_event_.empty()
                              ? binlog::GtidEvent()
                              : binlog::parse_gtid(binlog::event_at(gtid_event_, gtid_position_, format));
        const auto or_else = [](WallTime time, WallTime other) { return time == WallTime() ? other : time; };
        // The server logs the seconds from the header's time to its own, which can be negative.
        const auto last_second = WallTime(seconds(std::uint32_t{event.timestamp() + query.seconds}));
        const auto done = or_else(gtid.commit_time, last_second + seconds(1) - Duration(1));
        const binlog::SqlText sql(query);
        const auto fingerprint = std::hash<std::string>()(
            fmt::format("{} {} {}", event.server_id(), event.timestamp(), sql.view()));
        for (auto& change : sql::schema_changes_in(sql))
            found_.push_back({.change = std::move(change),
                              .position = {file, gtid_event_.empty() ? event.position : gtid_position_},
                              .gtid = gtid.id,
                              .begun = binlog::header_time(event),
                              .done_here = done,
                              .done_at_origin = or_else(gtid.original_commit_time, done),
                              .fingerprint = fingerprint});
    }

    std::vector<LoggedChange>& found_;
    const SearchProgress& progress_;
    std::string gtid_event_;
    std::uint64_t gtid_position_ = 0;
    ByteBuffer inflated_;
    std::uint64_t bytes_ = 0;
};

} // namespace

FileHistory::FileHistory(const std::vector<std::filesystem::path>& paths, const SearchProgress& progress,
                         const std::stop_token& stop) {
    ChangeFinder finder(changes_, progress);
    binlog::Format format;
    try {
        const auto source = log::open_files(paths, {.on_gap = [](const std::string&) {}});
        for (log::Block block; source->read(block, stop);) {
            if (files_.empty() || files_.back() != block.file)
                files_.push_back(block.file);
            for (std::size_t offset = 0; offset < block.bytes.size();) {
                const auto event =
                    binlog::event_at(block.bytes.view().substr(offset), block.position + offset, format);
                if (event.type() == binlog::EventType::FormatDescription)
                    format = binlog::parse_format(event.bytes);
                finder.take(block.file, event, format);
                offset += event.bytes.size();
            }
        }
    } catch (const Error&) {
        // Whoever decodes the files meets the same fault, and reports it in its place.
        return;
    }
}

bool FileHistory::follows(const LoggedChange& change, const LogPosition& place) const {
    const auto rank = [&](const LogPosition& position) {
        return std::pair(std::ranges::find(files_, position.file), position.offset);
    };
    return rank(change.position) > rank(place);
}

ServerHistory::ServerHistory(mysql::ConnectionOptions server, std::uint64_t max_bytes,
                             SearchProgress progress)
    : server_(std::move(server)), max_bytes_(max_bytes), progress_(std::move(progress)) {}

void ServerHistory::cover(const LogPosition& from, const std::vector<mysql::BinlogFile>& files,
                          std::optional<WallTime> enough, const std::stop_token& stop) {
    if (end_.position.file.empty() || from > end_.position) {
        changes_.clear();
        start_ = from;
        end_ = {from};
    }
    if (from < start_) {
        search(from, start_, files, std::nullopt, stop);
        start_ = from;
    }
    const LogPosition log_end{files.back().name, files.back().size};
    if (end_.position < log_end && !(enough && end_.time > *enough))
        end_ = search(end_.position, log_end, files, enough, stop);
}

ServerHistory::Reach ServerHistory::search(const LogPosition& from, const LogPosition& to,
                                           const std::vector<mysql::BinlogFile>& files,
                                           std::optional<WallTime> enough, const std::stop_token& stop) {
    auto bytes = mysql::bytes_between(files, from, to);
    if (bytes > max_bytes_ && enough)
        bytes =
            mysql::bytes_between(files, from, {log::locate_file(server_, *enough, stop).file, UINT64_MAX});
    if (bytes > max_bytes_)
        throw Error(fmt::format("{} of later binlog is too much to search for ALTERs", format_bytes(bytes)));

    log::BinlogReader reader(server_, {from, to}, stop);
    std::vector<LoggedChange> found;
    ChangeFinder finder(found, progress_);
    Reach reach{to};
    while (const auto* event = reader.next_event()) {
        if (binlog::is_gtid(event->type())) {
            reach.time = reader.transaction()->time;
            if (enough && reach.time > *enough) {
                reach.position = {reader.position().file, event->position};
                break;
            }
        }
        finder.take(reader.position().file, *event, reader.format());
    }
    changes_.insert(changes_.end(), found.begin(), found.end());
    return reach;
}

} // namespace relaylens::schema
