#pragma once

#include "models/log/event_source.h"
#include "models/platform/io/spool.h"

#include <deque>

namespace relaylens::log {

/// A queue of events of any length, in bounded memory. The newest are held until released or dropped.
class BlockSpool {
public:
    void hold(const std::string& file, std::uint64_t position, std::string_view event);
    void release() { released_end_ = spool_.size(); }
    void drop_held();
    void visit_held(const std::function<void(const Block&)>& visit) const;

    /// Replaces `block` with the oldest released events. False if there are none.
    bool take_released(Block& block);

private:
    /// Events that are neighbours in a log, and their range in the spool.
    struct Run {
        std::string file;
        std::uint64_t position = 0;
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
    };

    void load(const Run& run, std::uint64_t begin, std::uint64_t end, Block& block) const;
    void forget_taken();

    Spool spool_{16 * block_size};
    std::deque<Run> runs_;
    std::uint64_t released_end_ = 0;
};

} // namespace relaylens::log
