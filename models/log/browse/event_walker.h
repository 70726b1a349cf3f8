#pragma once

#include "models/binlog/payload.h"
#include "models/log/index/indexed_source.h"

namespace relaylens::log {

/// Names one event of an indexed log.
struct EventPlace {
    EventAddress address{};
    /// 0 for the event stored at `address`; n for the nth inside that payload.
    std::uint64_t inner = 0;

    auto operator<=>(const EventPlace&) const = default;
};

/// A statement, or one row of a rows event.
struct ChangePlace {
    EventPlace event;
    std::uint64_t row = 0;

    auto operator<=>(const ChangePlace&) const = default;
};

/// Reads indexed events back from disk, one at a time. A payload is followed by the events inside it.
class EventWalker {
public:
    /// Yields the events from `from` up to, and without, `to`.
    EventWalker(const TransactionIndex& index, EventPlace from, EventPlace to, std::stop_token stop);

    /// Valid until the next call. Throws Cancelled, or an Error if the file is gone or has changed.
    std::optional<binlog::Event> next();

    // Of the latest event.
    EventPlace place() const { return place_; }
    const binlog::Format& format() const { return storage_.format->format; }
    const Extent& extent() const { return *storage_.extent; }

private:
    std::optional<binlog::Event> step();
    binlog::Event next_stored();

    const TransactionIndex& index_;
    EventPlace from_, to_, place_;
    std::stop_token stop_;

    EventAddress next_address_;
    TransactionIndex::Storage storage_;
    StoredEvents stored_;
    Block block_;
    binlog::Bytes unread_;
    binlog::PayloadReader payload_;
    bool inside_payload_ = false;
};

} // namespace relaylens::log
