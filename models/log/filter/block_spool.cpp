#include "models/log/filter/block_spool.h"

namespace relaylens::log {

void BlockSpool::hold(const std::string& file, std::uint64_t position, std::string_view event) {
    const auto continues = [&](const Run& last) {
        const auto size = last.end - last.begin;
        return size + event.size() <= block_size && last.position + size == position && last.file == file;
    };
    if (runs_.empty() || !continues(runs_.back()))
        runs_.push_back({file, position, spool_.size(), spool_.size()});
    spool_.text().append(event);
    runs_.back().end += event.size();
}

void BlockSpool::drop_held() {
    while (!runs_.empty() && runs_.back().begin >= released_end_)
        runs_.pop_back();
    if (!runs_.empty())
        runs_.back().end = released_end_;
    spool_.truncate(released_end_);
}

void BlockSpool::visit_held(const std::function<void(const Block&)>& visit) const {
    Block block;
    const auto first = std::ranges::upper_bound(runs_, released_end_, {}, &Run::end);
    for (const auto& run : std::ranges::subrange(first, runs_.end())) {
        load(run, std::max(run.begin, released_end_), run.end, block);
        visit(block);
    }
}

bool BlockSpool::take_released(Block& block) {
    if (runs_.empty() || runs_.front().begin >= released_end_) {
        forget_taken();
        return false;
    }
    auto& run = runs_.front();
    const auto end = std::min(run.end, released_end_);
    load(run, run.begin, end, block);
    run.position += end - run.begin;
    run.begin = end;
    if (run.begin == run.end)
        runs_.pop_front();
    return true;
}

void BlockSpool::load(const Run& run, std::uint64_t begin, std::uint64_t end, Block& block) const {
    block.file = run.file;
    block.position = run.position + (begin - run.begin);
    block.bytes.clear();
    spool_.copy(begin, end, [&](std::string_view piece) { block.bytes.append(piece); });
}

void BlockSpool::forget_taken() {
    if (released_end_ == 0)
        return;
    // What is held came after the last release, so there is at most one block of the source to move.
    std::string held;
    spool_.copy(released_end_, spool_.size(), [&](std::string_view piece) { held += piece; });
    spool_.truncate(0);
    spool_.text().append(held);
    for (auto& run : runs_) {
        run.begin -= released_end_;
        run.end -= released_end_;
    }
    released_end_ = 0;
}

} // namespace relaylens::log
