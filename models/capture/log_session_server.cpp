#include "models/capture/indexer.h"
#include "models/capture/log_session.h"
#include "models/capture/server_stream.h"
#include "models/mysql/binlog_files.h"

#include <fmt/format.h>

namespace relaylens::capture {
namespace {

/// Up to this much of the past is fetched unasked.
constexpr std::uint64_t small_file_size = 16 << 20;
constexpr std::uint64_t read_aheads_per_quota = 16;

class ServerSessionReader : public LogSession::Reader {
public:
    explicit ServerSessionReader(CaptureRequest request) : request_(std::move(request)) {}

    void run(LogSession& session, const std::stop_token& stop) override {
        if (damage_)
            std::rethrow_exception(damage_);
        if (!cache_)
            begin(session, stop);
        ServerStream stream(request_.server,
                            {.from = next_, .follow = true, .on_state = [&session](const StreamState& state) {
                                 session.update([&](SessionStatus& status) {
                                     status.phase = state.phase == StreamState::Phase::Streaming
                                                        ? SessionStatus::Phase::Streaming
                                                        : SessionStatus::Phase::Reconnecting;
                                     status.problem = state.problem;
                                 });
                             }});
        for (StreamChunk chunk; stream.read(chunk, stop);) {
            require_same_log(chunk);
            cache_->append({chunk.position.file, chunk.position.offset, chunk.events.view()}, chunk.format);
            session.update([&](SessionStatus& status) { status.bytes = cache_->size(); });
            if (far_past_goal(*session.index(), chunk.events.size()))
                return;
        }
    }

private:
    void begin(LogSession& session, const std::stop_token& stop) {
        next_ = request_.from ? *request_.from : recent_position(stop);
        indexer_.emplace(*session.index(), [&session](const std::string& text) { session.warn(text); });
        cache_.emplace(
            request_.cache_parent, request_.quota,
            CaptureCache::Listener{std::bind_front(&ServerSessionReader::index, this),
                                   std::bind_front(&TransactionIndex::drop_file, session.index())});
        session.update([&](SessionStatus& status) {
            status.byte_limit = request_.quota;
            status.cache_folder = cache_->folder();
            status.start = next_;
        });
    }

    LogPosition recent_position(const std::stop_token& stop) const {
        mysql::Connection connection(request_.server, stop);
        LogPosition position = mysql::binlog_end(connection);
        if (position.offset <= small_file_size)
            position.offset = mysql::first_event_offset;
        return position;
    }

    void index(const binlog::EventRun& run, const std::filesystem::path& file, std::uint64_t offset) {
        next_ = std::max(next_, {std::string(run.file), run.position + run.bytes.size()});
        try {
            indexer_->add(run, file, offset);
        } catch (const Error&) {
            damage_ = std::current_exception();
            throw;
        }
    }

    /// While the stream was stopped, the server may have been reset or replaced.
    void require_same_log(const StreamChunk& chunk) {
        const binlog::Event format{.bytes = chunk.format};
        const std::pair mark(format.timestamp(), format.server_id());
        if (chunk.position.file == marked_file_ && mark != file_mark_)
            throw Error(
                fmt::format("{} on {} is no longer the file that was being read. Erase the capture and "
                            "start again.",
                            marked_file_, request_.server.address()));
        marked_file_ = chunk.position.file;
        file_mark_ = mark;
    }

    bool far_past_goal(const TransactionIndex& index, std::uint64_t more_bytes) {
        if (!request_.goal || (bytes_past_goal_ == 0 && !index.seek(*request_.goal)))
            return false;
        bytes_past_goal_ += more_bytes;
        if (bytes_past_goal_ < request_.quota / read_aheads_per_quota)
            return false;
        request_.goal.reset();
        return true;
    }

    CaptureRequest request_;
    std::optional<Indexer> indexer_;
    std::optional<CaptureCache> cache_;
    LogPosition next_;
    std::string marked_file_;
    std::pair<std::uint32_t, std::uint32_t> file_mark_;
    std::uint64_t bytes_past_goal_ = 0;
    /// Nothing after a damaged event can be indexed.
    std::exception_ptr damage_;
};

} // namespace

std::unique_ptr<LogSession> browse_server(CaptureRequest request) {
    return std::make_unique<LogSession>(std::make_unique<ServerSessionReader>(std::move(request)));
}

} // namespace relaylens::capture
