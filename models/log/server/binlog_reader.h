#pragma once

#include "models/binlog/decoder.h"
#include "models/mysql/binlog_dump.h"

namespace relaylens::log {

struct BinlogRange {
    /// A position is the start of an event. For any other place, see `locate`.
    mysql::DumpStart from;
    /// If empty, wherever the log ends. A server that stops short of it counts as a lost connection.
    std::optional<mysql::LogPosition> to;
};

/// The one way to read a range of a server's binlog, by events or by transactions. It reads no further than
/// it is asked to, on the caller's thread, and never reconnects; for a long read there is ServerStream.
/// Calls throw as BinlogDump does, and decoding as a Decoder does.
class BinlogReader {
public:
    static constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

    /// Logs in. To seek a GTID, the server gets the time to scan a whole file. `definitions` may be null.
    BinlogReader(const mysql::ConnectionOptions& server, const BinlogRange& range,
                 const std::stop_token& stop, binlog::DefinitionSource* definitions = nullptr);
    /// Spares a login, and uses the connection up.
    BinlogReader(mysql::Connection& connection, const BinlogRange& range);

    /// Null at the end of the range. It lasts until the next is read.
    const binlog::Event* next_event();
    /// For an event that must be there. A server that shuts down ends a dump as if the log were over.
    const binlog::Event& require_event();
    /// Passes over the rest of the present transaction, and reads the first event of the next.
    /// Null at the end of the range, or once `max_bytes` have been read in all.
    const binlog::Transaction* next_transaction(std::uint64_t max_bytes = unlimited);

    /// Decodes the latest event. Those before it in its transaction must have been decoded too.
    void decode_event(binlog::Visitor& visitor);
    /// Decodes the transaction that the latest event began, or about `max_bytes` of it. Returns whether that
    /// was all of it.
    bool decode_transaction(binlog::Visitor& visitor, std::uint64_t max_bytes = unlimited);

    /// The one that the latest event belongs to; null between transactions.
    const binlog::Transaction* transaction() const {
        return boundaries_.inside() || step_.ends ? &transaction_ : nullptr;
    }
    /// Just past the latest event.
    const mysql::LogPosition& position() const { return dump_.end(); }
    std::uint64_t bytes_read() const { return bytes_read_; }

    /// Of the present file.
    const binlog::Format& format() const { return dump_.format(); }
    binlog::Event format_event() const { return {.bytes = dump_.format_event()}; }
    /// When the server began the present file, rounded down to the second.
    WallTime file_created() const;

private:
    std::optional<mysql::Connection> own_connection_;
    mysql::Connection& connection_;
    mysql::BinlogDump dump_;
    std::optional<mysql::LogPosition> to_;
    std::uint64_t bytes_read_ = 0;

    binlog::Event event_;
    binlog::Boundaries boundaries_;
    binlog::Boundaries::Step step_; ///< What `event_` did.
    binlog::Transaction transaction_;
    /// `event_` cut the transaction before it short, and is yet to be returned.
    bool event_held_ = false;

    binlog::Decoder decoder_;
    std::string decoded_file_;
};

} // namespace relaylens::log
