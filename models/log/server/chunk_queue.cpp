#include "models/log/server/chunk_queue.h"

#include "models/base/error.h"
#include "models/log/event_source.h"

namespace relaylens::log {
namespace {

constexpr std::size_t full_chunk_bytes = block_size;
constexpr std::size_t full_queue_bytes = 16 * full_chunk_bytes;
/// Without this wait for more, a busy server would cost a thread switch for every event.
constexpr std::chrono::milliseconds gathering_time{2};

} // namespace

void ChunkQueue::push(const std::string& file, std::uint64_t offset, const std::string& format,
                      std::string_view event, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto continues = [&](const StreamChunk& last) {
        return last.events.size() + event.size() <= full_chunk_bytes &&
               last.position.offset + last.events.size() == offset && last.position.file == file;
    };
    if (chunks_.empty() || !continues(chunks_.back())) {
        if (!drained_.wait(lock, stop, [&] { return bytes_ < full_queue_bytes; }))
            throw Cancelled();
        auto& chunk = chunks_.emplace_back(LogPosition{file, offset}, format);
        if (!spare_buffers_.empty()) {
            chunk.events = std::move(spare_buffers_.back());
            spare_buffers_.pop_back();
        }
        filled_.notify_one();
    }
    chunks_.back().events.append(event);
    bytes_ += event.size();
}

void ChunkQueue::close(std::exception_ptr failure) {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    failure_ = std::move(failure);
    filled_.notify_one();
}

bool ChunkQueue::pop(StreamChunk& chunk, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, stop, [&] { return closed_ || !chunks_.empty(); });
    filled_.wait_for(lock, stop, gathering_time, [&] { return closed_ || chunks_.size() > 1; });
    if (stop.stop_requested())
        throw Cancelled();
    if (chunks_.empty()) {
        if (failure_)
            std::rethrow_exception(failure_);
        return false;
    }
    chunk.events.clear();
    spare_buffers_.push_back(std::move(chunk.events));
    chunk = std::move(chunks_.front());
    chunks_.pop_front();
    bytes_ -= chunk.events.size();
    drained_.notify_one();
    return true;
}

} // namespace relaylens::log
