#pragma once

#include "models/log/server/stream_chunk.h"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <stop_token>
#include <vector>

namespace relaylens::log {

/// Carries events from one thread to another, gathered into chunks and capped in bytes.
class ChunkQueue {
public:
    /// Waits while the queue is full. Throws Cancelled.
    void push(const std::string& file, std::uint64_t offset, const std::string& format,
              std::string_view event, const std::stop_token& stop);
    /// Nothing more is pushed. `pop` throws `failure`, if there is one, after the last chunk.
    void close(std::exception_ptr failure);

    /// Replaces `chunk` with the next one, reusing its buffer. False at the end. Throws Cancelled.
    bool pop(StreamChunk& chunk, const std::stop_token& stop);

private:
    std::mutex mutex_;
    std::condition_variable_any filled_;
    std::condition_variable_any drained_;
    std::deque<StreamChunk> chunks_;
    std::vector<ByteBuffer> spare_buffers_;
    std::size_t bytes_ = 0;
    bool closed_ = false;
    std::exception_ptr failure_;
};

} // namespace relaylens::log
