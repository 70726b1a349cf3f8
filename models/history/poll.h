#pragma once

#include "models/history/stored_settings.h"

// The part of a snapshot that history keeps. Every text that could quote a row value is masked here.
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

/// A poll that comes later than this after the one before leaves a gap.
constexpr Millis max_wait(Millis interval) {
    constexpr Millis slack = 1000; // for a busy machine
    return 2 * interval + slack;
}

/// Wording that changes with every poll is written ever more seldom, so that what has lasted for `age` has
/// about a hundred rows after a day, and not many more after a year.
constexpr Millis wait_before_rewording(Millis age) {
    constexpr Millis min_wait = 5000;
    return std::max(min_wait, age / 10);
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
    bool takes_writes = false;
    std::string problem;
    std::string why_unknown;
    std::string receiver_error;
    std::string applier_error;
    std::string group_members;
    std::string link_kind;

    /// Equal but for the wording of its messages, which may count seconds or attempts.
    bool same_in_kind(const State& other) const;
    bool operator==(const State&) const = default;
};

/// A row of `positions`.
struct Position {
    Millis read_ms = 0;
    std::string gtid_executed;
    std::string gtid_purged;
    std::string errant;
    std::string binlog_file;
    Figure binlog_position;
    std::string workers;
};

/// A row of `sightings`: a server in the topology that has not told us who it is.
struct Sighting {
    std::string name;
    std::string address;
    std::string contact;
    std::string source_identity;

    auto operator<=>(const Sighting&) const = default;
};

/// A row of `finding_details`. Lists have one entry a line.
struct FindingRow {
    std::string severity;
    std::string cause;
    bool muted = false;
    std::string summary;
    std::string evidence;
    std::string gtids;
    std::string tables;
    std::string repair_sql;
    std::string facts;

    bool operator==(const FindingRow&) const = default;
};

/// A row of `diagnoses`. Lists have one entry a line. All is empty where a diagnosis ends.
struct DiagnosisRow {
    std::string cause;
    std::string summary;
    std::string evidence;
    std::string culprit;
    std::string tables;
    std::string repair_sql;
    std::string facts;

    bool operator==(const DiagnosisRow&) const = default;
};

struct PolledFinding {
    std::string identity;
    std::string address;
    std::string server;
    std::string channel;
    std::string code;
    Millis since = 0;
    FindingRow detail;
};

struct PolledSeries {
    std::optional<std::string> channel; ///< Empty for a server that replicates from nothing.
    State state;
    Sample sample;
    std::shared_ptr<const DiagnosisRow> diagnosis; ///< Null if there is none.
};

struct PolledServer {
    std::string identity; ///< Empty if it has not answered since the monitor started.
    std::string name;
    /// If false, `series` has one entry, which stands for each channel that the server last had.
    bool channels_known = false;
    std::vector<PolledSeries> series; ///< Never empty.
    SettingsPtr settings;             ///< Null unless it is connected.
    Figure started_ms;
    std::optional<Position> position; ///< Only now and then, and then for all servers.

    const std::string& address() const { return series.front().state.address; }
};

struct Poll {
    Millis time = 0;
    Millis duration = 0; ///< The stretch before `time` that it stands for.
    bool after_gap = false;
    std::vector<PolledServer> servers;
    std::vector<Sighting> sightings;
    std::vector<PolledFinding> findings;
    SettingsPtr thresholds;
};

using PollPtr = std::shared_ptr<const Poll>;

} // namespace relaylens::history
