#pragma once

#include "app/demo/server.h"
#include "models/base/instant.h"

#include <mutex>
#include <thread>

namespace relaylens::test {

/// The oracle for lag: it counts up a row on a source every 50 ms, and reads that row on a replica.
class Heartbeat {
public:
    struct Range {
        Duration least;
        Duration most;
    };

    /// Creates the table beat.beat if need be, and returns once the replica has it.
    Heartbeat(const demo::Server& source, const demo::Server& replica);

    /// The age, at `moment`, of the oldest beat that the replica lacked. Waits for a reading after `moment`.
    Range lag_at(Instant moment) const;
    void pause(bool paused) { paused_ = paused; }

private:
    struct Event {
        Instant began;
        Instant ended;
        std::int64_t count = 0;
    };

    void repeat(const demo::Server& server, std::vector<Event>& events, Duration pause,
                const std::stop_token& stop,
                const std::function<std::optional<std::int64_t>(mysql::Connection&)>& act);

    mutable std::mutex mutex_;
    std::vector<Event> beats_;
    std::vector<Event> readings_;
    std::atomic<bool> paused_ = false;
    std::jthread writer_;
    std::jthread reader_;
};

} // namespace relaylens::test
