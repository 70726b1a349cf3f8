#pragma once

#include "models/binlog/cursor.h"

namespace relaylens::binlog {

/// What MariaDB makes of a statement, of rows or of a column's value when it compresses them.
class Deflated {
public:
    explicit Deflated(Bytes stored);

    /// Once inflated. It is within the limit, and within what deflate can make of the stored bytes.
    std::size_t size() const { return size_; }
    void inflate_into(char* out) const;

private:
    Bytes stream_;
    std::size_t size_ = 0;
    bool raw_ = false;
};

} // namespace relaylens::binlog
