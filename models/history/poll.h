#pragma once

#include "models/replication/snapshot.h"

// The part of a snapshot that history keeps. Nothing here can hold a row value or an error text.
namespace relaylens::history {

/// The unit of every stored time and duration. Times count from 1970, UTC.
using Millis = std::int64_t;
/// Empty if unknown.
using Figure = std::optional<std::int64_t>;

constexpr Millis to_millis(Duration duration) {
    return std::chrono::floor<std::chrono::milliseconds>(duration).count();
}
constexpr Millis to_millis(WallTime time) {
    return to_millis(time.time_since_epoch());
}
constexpr Duration to_duration(Millis millis) {
    return std::chrono::milliseconds(millis);
}
constexpr WallTime to_time(Millis millis) {
    return WallTime(to_duration(millis));
}

/// A row of `samples`.
struct Sample {
    Figure lag_ms;
    Figure lag_min_ms;
    Figure lag_max_ms;
    Figure writes_per_minute;
    Figure hop_lag_ms;
    Figure receive_lag_ms;
    Figure seconds_behind_source;
    Figure transactions_behind;
    Figure not_received;
    Figure not_applied;
    Figure bytes_behind;

    /// Set if the lag is unknown, but known to be at least this.
    Figure lower_bound() const { return !lag_ms && lag_min_ms > 0 ? lag_min_ms : std::nullopt; }
};

/// A row of `states`. Empty text is stored as NULL.
struct State {
    std::string address;
    std::string contact;
    std::string health;
    std::string receiver;
    std::string applier;
    Figure receiver_errno;
    Figure applier_errno;
    std::string source_address;
    std::string source_identity;
    Figure delay_ms;

    bool operator==(const State&) const = default;
};

struct PolledSeries {
    std::optional<std::string> channel; ///< Empty for a server that replicates from nothing.
    State state;
    Sample sample;
};

struct PolledServer {
    std::string identity; ///< Empty if it has not answered since the monitor started.
    std::string name;
    /// If false, `series` has one entry, which stands for each channel that the server last had.
    bool channels_known = false;
    std::vector<PolledSeries> series; ///< Never empty.

    const std::string& address() const { return series.front().state.address; }
};

struct Poll {
    Millis time = 0;
    Millis duration = 0; ///< The stretch before `time` that it stands for.
    bool after_gap = false;
    std::vector<PolledServer> servers;
};

/// `previous` is the time of the poll before, by which sleep and a change of the clock are noticed.
Poll make_poll(const replication::Snapshot& snapshot, std::optional<Millis> previous);

} // namespace relaylens::history
