#pragma once

#include "models/log/event_source.h"

#include <map>

namespace relaylens::log {

/// Tells where something is missing between the logs of one server, by their numbers, their GTIDs and how
/// they end. So it also works for renamed files and in a pipe.
class GapFinder {
public:
    /// Takes each block of each log in turn. Returns a sentence if that shows a gap before its log.
    std::optional<std::string> add(const Block& block);

private:
    struct Log {
        std::string name;
        std::optional<std::uint64_t> number;
        std::uint32_t server_id = 0;
        binlog::Format format;
        /// Whether it says what came before it, as a whole binlog of MySQL 5.6 or MariaDB 10 does.
        bool has_gtid_list = false;
        /// Those before it and in it: MySQL's, and MariaDB's highest of each domain.
        gtid::GtidSet gtids;
        std::map<std::uint32_t, std::uint64_t> sequences;
        /// By a Rotate or a Stop.
        bool closed = false;
    };

    void begin_log(const Block& block);
    bool shows_gap(const binlog::Event& event);
    void add_gtid(const binlog::TransactionId& id);
    bool skips_numbers() const;
    bool skips_transactions() const;

    /// Empty if the log before is another server's, or the gap has been told.
    std::optional<Log> previous_;
    std::optional<Log> current_;
};

} // namespace relaylens::log
