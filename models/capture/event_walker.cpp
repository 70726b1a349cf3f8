#include "models/capture/event_walker.h"

#include <fmt/format.h>

namespace relaylens::capture {

EventWalker::EventWalker(const TransactionIndex& index, EventPlace from, EventPlace to, std::stop_token stop)
    : index_(index), from_(from), to_(to), stop_(std::move(stop)), next_address_(from.address) {}

std::optional<binlog::Event> EventWalker::next() {
    // A payload can only be inflated from its start.
    std::optional<binlog::Event> event = step();
    while (event && place_ < from_)
        event = step();
    return event;
}

std::optional<binlog::Event> EventWalker::step() {
    if (stop_.stop_requested())
        throw Cancelled();
    if (inside_payload_) {
        if (EventPlace{place_.address, place_.inner + 1} >= to_)
            return std::nullopt;
        if (auto inner = payload_.next()) {
            ++place_.inner;
            return inner;
        }
        inside_payload_ = false;
    }
    if (EventPlace{next_address_} >= to_)
        return std::nullopt;
    const binlog::Event event = next_stored();
    if (event.type() == binlog::EventType::TransactionPayload) {
        payload_.start(event);
        inside_payload_ = true;
    }
    return event;
}

binlog::Event EventWalker::next_stored() {
    if (unread_.empty())
        read_block();
    place_ = {next_address_};
    if (binlog::Event{.bytes = unread_}.type() == binlog::EventType::FormatDescription)
        storage_.format = index_.storage_at(next_address_).format;
    const binlog::Event event = binlog::event_at(unread_, extent().position_of(next_address_), format());
    if (event.type() != binlog::EventType::FormatDescription)
        binlog::verify_checksum(event);
    unread_.remove_prefix(event.bytes.size());
    next_address_ += event.bytes.size();
    return event;
}

void EventWalker::read_block() {
    storage_ = index_.storage_at(next_address_);
    if (!file_ || file_->path() != extent().path)
        file_.emplace(extent().path);
    const std::uint64_t in_extent = storage_.extent_end - next_address_;
    const std::uint64_t wanted = std::max<std::uint64_t>(to_.address - next_address_, binlog::header_size);
    if (!file_->read(extent().offset_of(next_address_), block_, std::min({wanted, in_extent, block_size})))
        throw Error(
            fmt::format("{} has become shorter since it was opened. Open it again.", extent().path.native()));
    unread_ = block_.bytes.view().substr(0, in_extent);
}

} // namespace relaylens::capture
