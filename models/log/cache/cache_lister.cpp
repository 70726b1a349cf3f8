#include "models/log/cache/cache_lister.h"

namespace relaylens::log {

using namespace std::chrono_literals;

CacheLister::CacheLister(Indexer::Warn warn, std::function<void()> tick)
    : warn_(std::move(warn)), tick_(std::move(tick)) {}

void CacheLister::start() {
    thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void CacheLister::show(const LogCopy& copy) {
    const std::scoped_lock lock(mutex_);
    if (state_.copy == copy)
        return;
    state_ = {copy};
    ++scans_wanted_;
    changed_.notify_all();
}

void CacheLister::wake(bool new_files) {
    const std::scoped_lock lock(mutex_);
    woken_ = true;
    scans_wanted_ += new_files ? 1 : 0;
    changed_.notify_all();
}

CacheLister::State CacheLister::state() const {
    const std::scoped_lock lock(mutex_);
    return state_;
}

CacheLister::Ticket CacheLister::ask_to_catch_up() {
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
    return Ticket{++scans_wanted_};
}

bool CacheLister::has_caught_up(Ticket ticket, Duration patience, const std::stop_token& stop) const {
    std::unique_lock lock(mutex_);
    const bool done =
        changed_.wait_for(lock, stop, patience, [&] { return scans_done_ >= std::to_underlying(ticket); });
    if (stop.stop_requested())
        throw Cancelled();
    return done;
}

void CacheLister::work(const std::stop_token& stop) {
    // Another window cannot wake this one.
    constexpr auto read_interval = 100ms, scan_interval = 500ms;
    std::chrono::steady_clock::time_point next_scan;
    std::string last_failure;
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        const std::uint64_t scan = scans_wanted_;
        const bool due = std::chrono::steady_clock::now() >= next_scan, wanted = scan > scans_done_;
        const std::optional<LogCopy> copy = state_.copy;
        woken_ = false;
        lock.unlock();
        try {
            if (copy && (due || wanted))
                list(*copy, stop);
            else if (listed_)
                listed_->read_on(stop);
            if (due)
                tick_();
        } catch (const Cancelled&) {
            return;
        } catch (const std::exception& failure) {
            if (std::exchange(last_failure, failure.what()) != failure.what())
                warn_(last_failure);
        }
        if (due)
            next_scan = std::chrono::steady_clock::now() + scan_interval;
        lock.lock();
        scans_done_ = scan;
        changed_.notify_all();
        changed_.wait_for(lock, stop, read_interval, [&] { return woken_ || scans_wanted_ > scans_done_; });
    }
}

void CacheLister::list(const LogCopy& copy, const std::stop_token& stop) {
    if (!listed_ || listed_->copy() != copy)
        listed_.emplace(copy, warn_);
    publish();
    const std::vector<Segment> segments = copy.repaired_segments();
    if (listed_->follow(segments, stop))
        return;
    listed_.emplace(copy, warn_, SegmentIndex::Paths(listed_->damaged()));
    listed_->follow(segments, stop);
    publish();
}

void CacheLister::publish() {
    const std::scoped_lock lock(mutex_);
    if (state_.copy == listed_->copy())
        state_.index = listed_->index();
}

} // namespace relaylens::log
