#include "models/log/browse/event_walker.h"

namespace relaylens::log {

EventWalker::EventWalker(const TransactionIndex& index, EventPlace from, EventPlace to, std::stop_token stop)
    : index_(index), from_(from), to_(to), stop_(std::move(stop)), next_address_(from.address),
      stored_(index) {}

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
    if (unread_.empty()) {
        storage_ = stored_.read({next_address_, to_.address}, block_);
        unread_ = block_.bytes.view();
    }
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

} // namespace relaylens::log
