#include "models/log/cache/server_session.h"

#include "models/mysql/binlog_dump.h"

#include <algorithm>

namespace relaylens::log {

using namespace std::chrono_literals;
using Phase = SessionStatus::Phase;

ServerSession::ServerSession(mysql::ConnectionOptions server, CaptureCache cache,
                             std::optional<LogCopy> earlier)
    : route_{std::move(server), std::move(cache), [this](bool new_files) { lister_.wake(new_files); }},
      earlier_(std::move(earlier)),
      session_([this](LogSession&, const std::stop_token& stop) { stream(stop); },
               LogSession::Start::Stopped),
      lister_([this](const std::string& warning) { session_.warn(warning); }, [this] { take_stock(); }) {
    if (earlier_)
        session_.warn("The server was reset, restored or replaced after this capture. It may have committed "
                      "more after the last transaction here, and may since have lost some that are here.");
    lister_.start();
}

ServerSession::~ServerSession() {
    session_.stop_and_wait();
    lister_.stop_and_wait();
}

ServerSession::Holdings ServerSession::holdings() const {
    const auto [shown, index] = lister_.state();
    const std::scoped_lock lock(mutex_);
    Holdings holdings = holdings_;
    holdings.shown = shown;
    holdings.index = index;
    holdings.confirmed = shown && shown == confirmed_copy_;
    return holdings;
}

void ServerSession::erase() {
    session_.stop_and_wait();
    route_.cache.erase(route_.server.route());
}

/// Also when the server cannot be asked, and when another window has begun a new copy.
void ServerSession::show_last_copy() {
    const std::scoped_lock lock(showing_);
    route_.cache.hold(route_.server.route());
    const std::vector<LogCopy> copies = route_.cache.copies_of(route_.server.route());
    std::vector<std::pair<LogCopy, WallTime>> earlier;
    for (const LogCopy& copy : copies) {
        if (const auto time = copy != copies.back() ? copy.first_time() : std::nullopt)
            earlier.emplace_back(copy, *time);
    }
    if (!copies.empty())
        lister_.show(earlier_.value_or(copies.back()));
    const auto before =
        std::exchange(last_copy_, copies.empty() ? std::nullopt : std::optional(copies.back()));
    const std::scoped_lock state_lock(mutex_);
    if (!earlier_ && std::ranges::any_of(earlier, [&](const auto& kept) { return kept.first == before; }))
        ++holdings_.log_changes;
    holdings_.earlier = std::move(earlier);
}

void ServerSession::take_stock() {
    show_last_copy();
    const CaptureCache::Usage usage = route_.cache.usage();
    std::unique_lock lock(mutex_);
    const bool quota_lowered = usage.quota < std::exchange(holdings_.usage, usage).quota;
    lock.unlock();
    // The file being written may be too large now, and can be dropped only once it is closed.
    if (quota_lowered)
        interrupt_stream();
}

MatchedLog ServerSession::match(const std::stop_token& stop) {
    if (earlier_)
        throw Error("This is an earlier log of " + route_.server.address() + ", which no longer has it.");
    show_last_copy();
    MatchedLog log = match_log(route_.cache, route_.server, stop);
    show_last_copy();
    const std::scoped_lock lock(mutex_);
    confirmed_copy_ = log.copy;
    return log;
}

void ServerSession::interrupt_stream() {
    std::unique_lock lock(mutex_);
    const std::stop_source running = interruption_;
    lock.unlock();
    running.request_stop();
}

void ServerSession::stream(const std::stop_token& stop) {
    constexpr Duration first_delay = 100ms, max_delay = 2s;
    // A log that cannot be read at the same place again and again is damaged, not reset.
    constexpr int max_unreadable = 3;
    int unreadable = 0;
    for (Duration delay = first_delay;; delay = std::min(2 * delay, max_delay)) {
        const std::stop_source interruption;
        const std::stop_callback on_stop(stop, [&] { interruption.request_stop(); });
        {
            const std::scoped_lock lock(mutex_);
            interruption_ = interruption;
        }
        const auto progress = [&] { return std::pair(holdings().shown, latest_index()->bounds().end); };
        const auto before = progress();
        const std::uint64_t quota = route_.cache.quota();
        try {
            stream_once(interruption.get_token());
        } catch (const Cancelled&) {
            delay = first_delay;
        } catch (const LogChanged&) {
            delay = first_delay;
        } catch (const mysql::LogPurged&) {
            delay = first_delay;
        } catch (const mysql::UnreadableLog&) {
            unreadable = progress() == before ? unreadable + 1 : 0;
            if (unreadable == max_unreadable)
                throw;
            delay = first_delay;
        } catch (const mysql::ServerError& error) {
            // With nothing to show, the user is better told at once.
            const bool worth_waiting =
                holdings().confirmed || !route_.cache.copies_of(route_.server.route()).empty();
            if (!error.connection_lost() || !worth_waiting)
                throw;
            session_.set_phase(Phase::Reconnecting, error.what());
        } catch (const Error&) {
            if (route_.cache.quota() >= quota)
                throw;
        }
        if (!sleep_for(delay, stop))
            throw Cancelled();
    }
}

void ServerSession::stream_once(const std::stop_token& stop) {
    const auto set_streamed_by_another = [this](bool by_another) {
        const std::scoped_lock lock(mutex_);
        holdings_.streamed_by_another = by_another;
    };
    const LogCopy copy = match(stop).copy;
    OpenFile right;
    while (fetches_ > 0 || !(right = copy.try_claim(LogCopy::Right::PastTheEnd))) {
        set_streamed_by_another(fetches_ == 0);
        session_.set_phase(Phase::Streaming);
        if (!sleep_for(100ms, stop))
            throw Cancelled();
        if (holdings().shown != copy)
            throw LogChanged("Another window has begun a new copy.");
    }
    set_streamed_by_another(false);
    // Only now is the end of the cache sure to stay where it is.
    const MatchedLog log = match(stop);
    if (log.copy != copy)
        throw LogChanged(route_.server.address() + " has begun another binlog.");
    follow(
        route_, log,
        [this](const StreamState& state) {
            session_.set_phase(state.phase == StreamState::Phase::Streaming ? Phase::Streaming
                                                                            : Phase::Reconnecting,
                               state.problem);
        },
        stop);
}

} // namespace relaylens::log
