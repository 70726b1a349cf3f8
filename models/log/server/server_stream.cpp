#include "models/log/server/server_stream.h"

#include "models/log/server/chunk_queue.h"
#include "models/log/server/locate.h"
#include "models/mysql/binlog_dump.h"

#include <fmt/format.h>

#include <thread>

namespace relaylens::log {
namespace {

using namespace std::chrono_literals;

constexpr Duration first_retry_delay = 100ms;
constexpr Duration max_retry_delay = 2s;
/// Heartbeats come each second.
constexpr auto min_silence_limit = 3s;

/// Enough of an event to know it again.
struct Fingerprint {
    std::uint32_t timestamp = 0;
    std::uint32_t server_id = 0;
    std::size_t size = 0;
    std::uint64_t last_bytes = 0;

    explicit Fingerprint(std::string_view event) : size(event.size()) {
        const binlog::Event header{.bytes = event};
        timestamp = header.timestamp();
        server_id = header.server_id();
        // The server edits a format description as it sends it.
        if (header.type() != binlog::EventType::FormatDescription)
            last_bytes = binlog::load<std::uint64_t>(event.end() - sizeof last_bytes);
    }
    bool operator==(const Fingerprint&) const = default;
};

} // namespace

std::string identity_of(mysql::Connection& connection) {
    return connection.dialect().has_server_uuid
               ? "server_uuid " + connection.query_value("SELECT @@server_uuid")
               : "server_id " + connection.query_value("SELECT @@server_id");
}

/// Resumes by file and position, which works with and without GTIDs and within a transaction. A position
/// means nothing in another log, so it asks for the last event again and checks that it is the same.
class ServerStream::Reader {
public:
    Reader(mysql::ConnectionOptions server, StreamRequest request)
        : server_(std::move(server)), request_(std::move(request)) {
        server_.read_timeout = std::max(server_.read_timeout, min_silence_limit);
        thread_ = std::jthread([this](const std::stop_token& stop) {
            try {
                read_to_end(stop);
                queue.close(nullptr);
            } catch (...) {
                queue.close(std::current_exception());
            }
        });
    }

    ChunkQueue queue;

private:
    void read_to_end(const std::stop_token& stop) {
        while (true) {
            try {
                return read_one_connection(stop);
            } catch (const mysql::ServerError& error) {
                if (!identity_ || error.login_refused() || error.access_denied())
                    throw;
                wait_to_retry(error.what(), stop);
            }
        }
    }

    void wait_to_retry(const std::string& problem, const std::stop_token& stop) {
        const auto now = std::chrono::steady_clock::now();
        if (!failing_since_) {
            failing_since_ = now;
            retry_delay_ = first_retry_delay;
        }
        if (request_.patience && now - *failing_since_ >= *request_.patience)
            throw Error(fmt::format("Gave up reconnecting after {}, with the binlog read up to {}. {}",
                                    format_duration(*request_.patience), next_.text(), problem));
        report(StreamState::Phase::Reconnecting, problem);
        if (!sleep_for(retry_delay_, stop))
            throw Cancelled();
        retry_delay_ = std::min(2 * retry_delay_, max_retry_delay);
    }

    void read_one_connection(const std::stop_token& stop) {
        mysql::Connection connection(server_, stop);
        const auto identity = identity_of(connection);
        if (!identity_)
            choose_range(connection, stop);
        else if (identity != identity_)
            throw LogChanged(
                fmt::format("Another server now answers at {}: {} instead of {}. The stream ends at "
                            "{}, as positions mean nothing there; start a new one at a GTID or time.",
                            server_.address(), identity, *identity_, next_.text()));

        mysql::BinlogDump dump(connection, {LogPosition{next_.file, restart_offset_}},
                               request_.follow ? mysql::AtLogEnd::Wait : mysql::AtLogEnd::Stop);
        if (identity_)
            find_last_event(connection, dump);
        else
            enter_file(dump);
        identity_ = identity;
        failing_since_.reset();
        report(StreamState::Phase::Streaming, {});

        while (!end_ || next_ < *end_) {
            const auto event = dump.next();
            if (!event && !request_.follow && !end_)
                return;
            if (!event)
                mysql::throw_ended_early(connection);
            pass_on(dump, *event, stop);
        }
    }

    void choose_range(mysql::Connection& connection, const std::stop_token& stop) {
        if (const auto* place = std::get_if<Place>(&request_.from))
            next_ = locate(server_, *place, stop);
        else if (const auto* position = std::get_if<LogPosition>(&request_.from))
            next_ = *position;
        else if (std::holds_alternative<PresentEnd>(request_.from))
            next_ = mysql::binlog_end(connection);
        restart_offset_ = next_.offset = std::max(next_.offset, mysql::first_event_offset);
        if (request_.follow)
            return;
        try {
            end_ = mysql::binlog_end(connection);
        } catch (const mysql::ServerError& error) {
            // REPLICATION SLAVE alone will do: the server then says when the log ends.
            if (!error.access_denied())
                throw;
        }
    }

    void enter_file(const mysql::BinlogDump& dump) {
        next_.file = dump.end().file;
        file_fingerprint_.emplace(dump.format_event());
    }

    void pass_on(const mysql::BinlogDump& dump, const mysql::DumpedEvent& event,
                 const std::stop_token& stop) {
        queue.push(dump.end().file, event.offset, dump.format_event(), event.bytes, stop);
        if (event.offset == mysql::first_event_offset)
            enter_file(dump);
        next_.offset = event.offset + event.bytes.size();
        last_event_.emplace(event.bytes);
        if (event.offset <= mysql::max_dump_offset)
            restart_offset_ = event.offset;
    }

    void find_last_event(const mysql::Connection& connection, mysql::BinlogDump& dump) {
        bool same = Fingerprint(dump.format_event()) == file_fingerprint_;
        for (auto reached = restart_offset_; same && reached < next_.offset;) {
            const auto event = dump.next();
            if (!event && request_.follow)
                mysql::throw_ended_early(connection);
            same = event && dump.end().file == next_.file;
            if (same)
                reached = event->offset + event->bytes.size();
            if (same && reached >= next_.offset)
                same = reached == next_.offset && Fingerprint(event->bytes) == last_event_;
        }
        if (!same)
            throw LogChanged(
                fmt::format("The binlog of {} is no longer the one that was read up to {}: it was "
                            "reset, restored or cut by a crash, or this is another server. Start a "
                            "new stream at a GTID or time.",
                            server_.address(), next_.text()));
    }

    void report(StreamState::Phase phase, const std::string& problem) const {
        if (request_.on_state)
            request_.on_state({phase, next_, problem});
    }

    mysql::ConnectionOptions server_;
    StreamRequest request_;
    std::optional<std::string> identity_; ///< Set once a dump has begun.
    LogPosition next_;
    std::optional<LogPosition> end_;
    /// In the file of `next_`: the last event at which a dump can begin.
    std::uint64_t restart_offset_ = 0;
    std::optional<Fingerprint> file_fingerprint_;
    std::optional<Fingerprint> last_event_;
    std::optional<std::chrono::steady_clock::time_point> failing_since_;
    Duration retry_delay_{};
    std::jthread thread_;
};

ServerStream::ServerStream(mysql::ConnectionOptions server, StreamRequest request)
    : reader_(std::make_unique<Reader>(std::move(server), std::move(request))) {}

ServerStream::~ServerStream() = default;

bool ServerStream::read(StreamChunk& chunk, const std::stop_token& stop) {
    return reader_->queue.pop(chunk, stop);
}

} // namespace relaylens::log
