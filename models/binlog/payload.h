#pragma once

#include "models/base/byte_buffer.h"
#include "models/binlog/event.h"

#include <memory>
#include <optional>

struct ZSTD_DCtx_s;

namespace relaylens::binlog {

/// A Transaction_payload event: the events of a transaction after its GTID, usually compressed.
struct Payload {
    bool compressed = false;
    std::uint64_t inflated_size = 0;
    Bytes data;
};

Payload parse_payload(const Event& event);

/// Yields the events inside payloads, holding little more than one at a time. Reuse it: making one is slow.
class PayloadReader {
public:
    /// The event's bytes must stay until the last `next`.
    void start(const Event& payload);
    /// Valid until the next call; nothing after the last.
    std::optional<Event> next();

private:
    void inflate_more(std::size_t wanted);

    struct FreeContext {
        void operator()(ZSTD_DCtx_s* context) const;
    };

    std::unique_ptr<ZSTD_DCtx_s, FreeContext> context_;
    std::uint64_t position_ = 0;
    std::uint64_t left_to_inflate_ = 0;
    Bytes input_;
    ByteBuffer window_;
    Bytes unread_;
};

} // namespace relaylens::binlog
