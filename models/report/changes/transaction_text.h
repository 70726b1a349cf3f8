#pragma once

#include "models/base/text_buffer.h"
#include "models/binlog/transaction.h"

namespace relaylens::report {

/// Writes the GTIDs and times of transactions quickly, as neighbours share their server and their second.
class TransactionText {
public:
    /// Nothing for an anonymous transaction.
    void write_id(TextBuffer& out, const binlog::TransactionId& id);
    /// "2027-01-01 14:01:49.017123" in UTC, with `separator` between date and time.
    void write_time(TextBuffer& out, WallTime time, char separator);

private:
    gtid::Origin origin_;
    std::string origin_text_;
    std::int64_t second_ = -1;
    std::array<char, 19> second_text_{};
};

} // namespace relaylens::report
