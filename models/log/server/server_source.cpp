#include "models/log/server/server_source.h"

#include "models/mysql/binlog_files.h"

namespace relaylens::log {
namespace {

class ServerSource : public EventSource {
public:
    ServerSource(mysql::ConnectionOptions server, StreamRequest request)
        : stream_(std::move(server), std::move(request)) {}

    bool read(Block& block, const std::stop_token& stop) override {
        if (!chunk_waits_ && !stream_.read(chunk_, stop))
            return false;
        block.file = chunk_.position.file;
        chunk_waits_ = !std::exchange(begun_, true) && chunk_.position.offset != mysql::first_event_offset;
        if (chunk_waits_) {
            block.position = mysql::first_event_offset;
            block.bytes.clear();
            block.bytes.append(chunk_.format);
        } else {
            block.position = chunk_.position.offset;
            std::swap(block.bytes, chunk_.events);
        }
        return true;
    }

private:
    ServerStream stream_;
    StreamChunk chunk_;
    bool begun_ = false;
    /// For the format description to go first.
    bool chunk_waits_ = false;
};

} // namespace

std::unique_ptr<EventSource> open_server(mysql::ConnectionOptions server, const Range& range, bool follow,
                                         std::function<void(const StreamState&)> on_state) {
    StreamRequest request{.follow = follow, .on_state = std::move(on_state)};
    if (range.from)
        request.from = *range.from;
    else if (follow)
        request.from = PresentEnd();
    if (!follow)
        request.patience = std::chrono::minutes(1);
    return restrict_to(std::make_unique<ServerSource>(std::move(server), std::move(request)), range, true);
}

} // namespace relaylens::log
