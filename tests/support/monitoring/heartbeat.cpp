#include "tests/support/monitoring/heartbeat.h"

#include "tests/support/wait_until.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::test {

using namespace std::chrono_literals;

Heartbeat::Heartbeat(const demo::Server& source, const demo::Server& replica) {
    // Counts come from the clock, so that they rise from one Heartbeat to the next.
    const auto first = instant_now().time_since_epoch().count();
    source.query(fmt::format("CREATE DATABASE IF NOT EXISTS beat; CREATE TABLE IF NOT EXISTS beat.beat "
                             "(id INT PRIMARY KEY, n BIGINT); REPLACE INTO beat.beat VALUES (1, {})",
                             first));
    const auto read = [](mysql::Connection& connection) {
        return parse_number<std::int64_t>(connection.query_value("SELECT n FROM beat.beat"));
    };
    if (!wait_until([&] {
            return !replica.query("SHOW DATABASES LIKE 'beat'").rows.empty() &&
                   !replica.query("SHOW TABLES FROM beat LIKE 'beat'").rows.empty() &&
                   read(*replica.connect()) == first;
        }))
        throw Error("The heartbeat did not reach " + replica.name());
    readings_.push_back({Instant(), Instant(), first});

    writer_ = std::jthread([this, &source, count = first](const std::stop_token& stop) mutable {
        repeat(source, beats_, 50ms, stop, [&](mysql::Connection& connection) -> std::optional<std::int64_t> {
            if (paused_)
                return std::nullopt;
            connection.query(fmt::format("UPDATE beat.beat SET n = {}", ++count));
            return count;
        });
    });
    reader_ = std::jthread([this, &replica, read](const std::stop_token& stop) {
        repeat(replica, readings_, 10ms, stop, read);
    });
}

void Heartbeat::repeat(const demo::Server& server, std::vector<Event>& events, Duration pause,
                       const std::stop_token& stop,
                       const std::function<std::optional<std::int64_t>(mysql::Connection&)>& act) {
    const auto connection = server.connect();
    while (sleep_for(pause, stop)) {
        const auto began = instant_now();
        if (const auto count = act(*connection)) {
            const std::scoped_lock lock(mutex_);
            events.push_back({began, instant_now(), *count});
        }
    }
}

Heartbeat::Range Heartbeat::lag_at(Instant moment) const {
    if (!wait_until([&] {
            const std::scoped_lock lock(mutex_);
            return readings_.back().began >= moment;
        }))
        throw Error("The heartbeat is no longer read");
    const std::scoped_lock lock(mutex_);
    const auto age_of_next = [&](const Event& reading, Instant Event::* edge) {
        const auto next = std::ranges::upper_bound(beats_, reading.count, {}, &Event::count);
        return next == beats_.end() ? Duration() : std::max(Duration(), moment - (*next).*edge);
    };
    return {
        age_of_next(*std::ranges::lower_bound(readings_, moment, {}, &Event::began), &Event::ended),
        age_of_next(*(std::ranges::upper_bound(readings_, moment, {}, &Event::ended) - 1), &Event::began)};
}

} // namespace relaylens::test
