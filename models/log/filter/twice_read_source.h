#pragma once

#include "models/log/filter/block_spool.h"

namespace relaylens::log {

/// Lets a pipe be read twice, by keeping what the first reading has taken.
class TwiceReadSource {
public:
    explicit TwiceReadSource(std::unique_ptr<EventSource> source) : source_(std::move(source)) {}

    /// Both start at the beginning, and must not outlive this. The first need not reach the end.
    std::unique_ptr<EventSource> first_reading();
    std::unique_ptr<EventSource> second_reading();

private:
    class Reading;

    std::unique_ptr<EventSource> source_;
    BlockSpool taken_;
};

} // namespace relaylens::log
