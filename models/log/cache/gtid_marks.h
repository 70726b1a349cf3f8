#pragma once

#include "models/binlog/gtid_event.h"

#include <map>

namespace relaylens::log {

/// How far a log has come: the highest GTID of each origin, MySQL's or MariaDB's.
class GtidMarks {
public:
    /// Takes in a GTID, or the list with which a file says what came before it. Other events are ignored.
    void add(const binlog::Event& event);
    void add(binlog::TransactionId id);
    void add(const gtid::GtidSet& set);
    void add(const GtidMarks& other);

    bool reaches(const GtidMarks& other) const;
    std::vector<binlog::TransactionId> ids() const;

private:
    /// By the GTID with 0 for its number.
    std::map<binlog::TransactionId, std::uint64_t> highest_;
};

} // namespace relaylens::log
