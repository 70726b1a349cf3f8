#pragma once

#include "models/lag/commit_time_lookup.h"
#include "tests/lag/scenario.h"

#include <map>

namespace relaylens::test {

/// Servers that behave as MySQL's and MariaDB's source code does. The whole run is worked out at once, as the
/// moments at which each transaction passes each stage; a poll then looks those up. Server 0 is the origin.
class SimulatedChain {
public:
    /// A commit takes time, so an age is a range: since the commit showed, and since it was logged.
    struct Age {
        Duration least{};
        Duration most{};
    };

    explicit SimulatedChain(const Scenario& scenario);

    /// Each statement, and each row of a table, is read at a moment of its own.
    replication::ServerStatus poll(std::size_t server, Instant sent);
    /// What a dump from `source` finds.
    std::optional<replication::CommitTime> look_up(std::size_t source,
                                                   const replication::CommitTimeLookup& request) const;

    /// The truth: the age of the oldest transaction of `upstream` that `server` has not applied.
    Age lag(std::size_t server, std::size_t upstream, Instant moment) const;
    Age receive_lag(std::size_t server, Instant moment) const;

private:
    /// One transaction on one server, with its stages in order.
    struct Passage {
        std::size_t number = 0; ///< Its place in the origin's binlog.
        std::size_t worker = 0;
        Instant received;
        Instant read;      ///< By the coordinator.
        Instant started;   ///< The worker's row shows it.
        Instant flushed;   ///< It is in the binlog, with this as its stamp.
        Instant committed; ///< It shows to readers, and in gtid_executed.
        Instant done;      ///< The coordinator is told; a single applier moves its position.
        Instant finished;  ///< The worker's row shows it as the last applied.
        Instant reported;  ///< From here on it counts as applied, as docs/lag.md defines that.
    };
    enum class Activity { Idle, Busy, Delaying, Stopped };
    struct Node {
        ReplicaSetup setup;
        std::shared_ptr<const replication::ServerSettings> settings;
        Duration skew{};
        std::chrono::seconds clock_difference{}; ///< From its source, as the receiver measured it.
        std::vector<Passage> passages;           ///< In the order of its source's binlog.
        std::vector<std::size_t> place;          ///< In `passages`, by number.
        std::vector<std::size_t> binlog;         ///< Numbers.
        std::map<Instant, Activity> activity{{Instant(), Activity::Idle}};
        std::vector<Instant> checkpoints{Instant()};
        std::vector<Instant> restarts{Instant()};
        Instant polled;

        const Passage& of(std::size_t number) const { return passages[place[number]]; }
        WallTime clock(Instant moment) const { return WallTime(moment.time_since_epoch() + skew); }
    };

    void write(Node& origin);
    void apply(Node& node, const Node& source);
    void note_reports(Node& node) const;
    bool has_rows() const;

    gtid::Gtid gtid_of(std::size_t number) const;
    WallTime event_time(std::size_t server, std::size_t number, bool with_exec_time) const;
    replication::DatedCommit stamps(std::size_t source, std::size_t number) const;
    replication::ChannelStatus replica_status(std::size_t server, Instant moment) const;
    void read_worker(std::size_t server, std::size_t worker, Instant moment, bool only_last_applied,
                     replication::ChannelStatus& channel) const;
    void read_progress(std::size_t server, Instant moment, replication::ServerStatus& status) const;

    Scenario scenario_;
    Dice dice_;
    std::vector<Node> nodes_;
    std::vector<Instant> began_; ///< When each transaction's statement began, by number.
};

} // namespace relaylens::test
