#pragma once

#include <cstdint>
#include <vector>

namespace relaylens::replication {

/// What the transactions of a stretch of binlog wait for, and so how much parallel workers could gain on it.
/// Add them in log order. `cost` stands for the time that one takes to apply; its size in bytes will do.
class LogicalClock {
public:
    /// MySQL. After a break in the numbers, as in a new file, all that came before must have ended.
    void add(std::int64_t last_committed, std::int64_t sequence_number, std::uint64_t cost);
    /// MariaDB: neighbours with the same id were committed together; 0 is none. This is all that its
    /// conservative mode runs side by side. Its optimistic mode tries more, so there the result is no bound.
    void add_by_commit_id(std::uint64_t commit_id, std::uint64_t cost);

    std::size_t size() const { return steps_.size(); }

    /// How many times faster than one worker `workers` could be. An upper bound: it counts no locks, no
    /// shared disk and no waiting to commit in order. 1 if there is nothing to apply; 0 workers count as 1.
    double speed_up(unsigned workers) const;

private:
    struct Step {
        std::size_t waits_for = 0; ///< That many of the first transactions must have ended.
        std::uint64_t cost = 0;
    };

    std::vector<Step> steps_;
    std::size_t run_start_ = 0;
    std::uint64_t last_number_ = 0; ///< The last sequence number or commit id.
};

} // namespace relaylens::replication
