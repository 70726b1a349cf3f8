#include "models/log/server/binlog_reader.h"

#include "models/binlog/event_time.h"

#include <fmt/format.h>

#include <utility>

namespace relaylens::log {

BinlogReader::BinlogReader(const mysql::ConnectionOptions& server, const BinlogRange& range,
                           const std::stop_token& stop, binlog::DefinitionSource* definitions)
    : own_connection_(
          std::in_place,
          std::holds_alternative<mysql::LogPosition>(range.from) ? server : mysql::with_dump_timeout(server),
          stop),
      connection_(*own_connection_), dump_(connection_, range.from, mysql::AtLogEnd::Stop), to_(range.to),
      decoder_(definitions) {}

BinlogReader::BinlogReader(mysql::Connection& connection, const BinlogRange& range)
    : connection_(connection), dump_(connection_, range.from, mysql::AtLogEnd::Stop), to_(range.to) {}

const binlog::Event* BinlogReader::next_event() {
    if (std::exchange(event_held_, false))
        return &event_;
    if (to_ && position() >= *to_)
        return nullptr;
    const auto dumped = dump_.next();
    if (!dumped && to_)
        mysql::throw_ended_early(connection_);
    if (!dumped)
        return nullptr;
    bytes_read_ += dumped->bytes.size();
    try {
        event_ = binlog::event_at(dumped->bytes, dumped->offset, format());
        step_ = boundaries_.next(event_, format());
        if (step_.begins) {
            transaction_.gtid =
                binlog::is_gtid(event_.type()) ? binlog::parse_gtid(event_) : binlog::GtidEvent();
            transaction_.file = position().file;
            transaction_.position = event_.position;
            transaction_.server_id = event_.server_id();
            transaction_.time = binlog::transaction_time(event_, transaction_.gtid);
        }
    } catch (const binlog::DecodeError& fault) {
        throw mysql::UnreadableLog(fmt::format("{} sent a damaged event at {}:{}: {}", connection_.address(),
                                               position().file, dumped->offset, fault.what()));
    }
    return &event_;
}

const binlog::Event& BinlogReader::require_event() {
    if (!next_event())
        mysql::throw_ended_early(connection_);
    return event_;
}

const binlog::Transaction* BinlogReader::next_transaction(std::uint64_t max_bytes) {
    while (bytes_read_ < max_bytes && next_event()) {
        if (step_.begins)
            return &transaction_;
    }
    return nullptr;
}

void BinlogReader::decode_event(binlog::Visitor& visitor) {
    // A new state empties the decoder's cache of tables, so it is set only where it must be.
    if (decoded_file_ != position().file || (step_.begins && decoder_.state().boundaries.inside())) {
        decoded_file_ = position().file;
        decoder_.set_state({.format = std::make_shared<const binlog::Format>(format())});
    }
    decoder_.decode({decoded_file_, event_.position, event_.bytes}, visitor);
}

bool BinlogReader::decode_transaction(binlog::Visitor& visitor, std::uint64_t max_bytes) {
    const auto before = bytes_read_ - event_.bytes.size();
    for (decode_event(visitor); !step_.ends; decode_event(visitor)) {
        if (bytes_read_ - before >= max_bytes || !next_event())
            return false;
        event_held_ = step_.abandons;
        if (event_held_)
            return false;
    }
    return true;
}

WallTime BinlogReader::file_created() const {
    return binlog::header_time(format_event());
}

} // namespace relaylens::log
