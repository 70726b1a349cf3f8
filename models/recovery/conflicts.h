#pragma once

#include "models/recovery/later_writes.h"

namespace relaylens::recovery {

/// The rows whose later changes an undo would lose.
class ConflictList {
public:
    /// `change` is as logged. Adds its row if `later` conflicts with it.
    void consider(const SqlTable& table, const RowChange& change, const Overwritten& later);

    std::uint64_t count() const { return count_; }
    /// A line for each of the first hundred.
    const std::vector<std::string>& lines() const { return lines_; }

private:
    std::uint64_t count_ = 0;
    std::vector<std::string> lines_;
};

} // namespace relaylens::recovery
