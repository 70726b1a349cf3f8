#include "models/replication/channel_lag.h"

#include "models/replication/commit_stamps.h"
#include "models/replication/progress.h"
#include "models/replication/relay_progress.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

/// With bounds this close, a dump could tell nothing more.
constexpr Duration precise_enough = 100ms;
/// Checkpoints are 0.3 s apart, but a delayed applier makes none while it sleeps for up to a second more.
constexpr Duration checkpoint_trail = 2s;

/// A MariaDB server that was once the source has its own transactions only in its binlog's state.
gtid::GtidSet shared_history(const ServerStatus& replica, const ServerStatus& source) {
    gtid::GtidSet shared;
    for (const auto& last : replica.mariadb_state.gtids()) {
        if (has_logged(source, last) && last.sequence > 0)
            shared.add(as_gtid(last).origin, {1, as_gtid(last).number});
    }
    return shared;
}

class Measurement {
public:
    Measurement(LagMemory& meter, const Graph& graph, const Server& replica, Channel& channel, Instant now)
        : meter_(meter), graph_(graph), replica_(replica), status_(*replica.status), channel_(channel),
          source_(graph.at(*channel.source)), memory_(meter.channels[{replica.key, channel.status.name}]),
          now_(now) {
        if (memory_.source != source_.key)
            memory_ = {.source = source_.key};
    }

    /// Returns when the oldest transaction that the replica lacks was committed at its origin.
    CommitWindow run(std::vector<DatingRequest>& requests) {
        const auto& channel = channel_.status;
        // By file position, MariaDB's sources need no domains of their own, so their numbers may clash.
        const bool may_clash =
            status_.settings->mariadb && !channel.auto_position && status_.channels.size() > 1;
        const bool by_gtid = source_.status && has_gtids(status_) && has_gtids(*source_.status) &&
                             !may_clash && status_.settings->mariadb == source_.status->settings->mariadb;
        const bool by_position = source_.status && !source_.status->binlog_end.file.empty() &&
                                 !channel.applied.file.empty() && !(by_gtid && channel.auto_position);
        if (source_went_back()) {
            channel_.lag = channel_.hop_lag = channel_.receive_lag = {
                .why_unknown = fmt::format("{} has lost a part of its binlog", source_.name)};
            return {};
        }
        if (!by_gtid && !by_position)
            return from_replica_alone();

        auto reading = by_gtid ? read_gtids() : read_positions();
        // Without auto-positioning, a replica may have started with a history unlike its source's.
        if (by_gtid && by_position && !reading.missing.empty()) {
            auto other = read_positions();
            if (reading.hop.latest < other.hop.earliest || (!is_sharp(reading.hop) && is_sharp(other.hop)))
                reading = std::move(other);
            else
                reading.receive = other.receive;
        }

        stands_still_ = now_ - status_.received < meter_.interval * 9 / 10 && !memory_.missing.empty() &&
                        reading.missing.contains(memory_.missing);
        const auto from_origin = add_upstream(reading);
        channel_.hop_lag = to_lag(reading.hop);
        channel_.receive_lag = to_lag(reading.receive);
        channel_.lag = to_lag(from_origin, keeps_value_);
        count_backlog(reading);
        if (needs_dating(reading))
            requests.push_back({{replica_.key, channel.name},
                                source_.key,
                                replica_.status,
                                reading.by_gtid ? std::nullopt : std::optional(channel.applied),
                                !is_sharp(reading.hop)});
        memory_.missing = std::move(reading.missing);
        return from_origin;
    }

private:
    struct Reading {
        bool by_gtid = false;
        bool by_seconds_behind = false; ///< Which a long statement makes too high.
        gtid::GtidSet applied;
        gtid::GtidSet missing;
        gtid::GtidSet not_received;
        CommitWindow hop;
        CommitWindow receive;
        CommitWindow at_origin; ///< Of `missing`, without what the source itself lacks.
    };

    LagMemory::OfServer& memory_of(const Server& server) { return meter_.servers[server.key]; }

    /// After a reset or a restore, the source gives old numbers to new transactions, which so seem applied.
    bool source_went_back() {
        if (is_answering(source_) && source_.status->sent >= memory_.read_by) {
            const auto& end = source_.status->binlog_end;
            const auto& received = channel_.status.received;
            memory_.past_the_end = !end.file.empty() && memory_.read_up_to > end && received > end;
            memory_.read_up_to = received;
            memory_.read_by = status_.received;
        }
        return memory_.past_the_end ||
               (source_.uuid && !replica_.lost_by_source.of_server(*source_.uuid).empty());
    }

    /// Those of `missing` that share their origin with the first in the source's log, if that is known.
    gtid::GtidSet of_first_origin(const gtid::GtidSet& missing) const {
        gtid::GtidSet first;
        if (memory_.dating && missing.contains(memory_.dating->commit.gtid))
            first.add(memory_.dating->commit.gtid);
        else if (const auto* busy = oldest_busy_worker(channel_.status))
            first = gtid::GtidSet::parse(busy->gtid) & missing;
        if (first.empty())
            return missing;
        const auto origin = first.entries().front().origin;
        for (const auto& interval : missing.intervals_of(origin))
            first.add(origin, interval);
        return first;
    }

    /// The server whose clock stamped the transaction's original commit.
    const Server* origin_of(const gtid::Gtid& gtid) const {
        if (is_origin(source_))
            return &source_;
        for (const auto* server : graph_.upstream_of(replica_)) {
            const bool primary = server->group == gtid.origin.uuid && is_origin(*server);
            if (server->status && (server->uuid == gtid.origin.uuid || primary))
                return server;
        }
        return nullptr;
    }

    static bool is_origin(const Server& server) { return server.status && server.channels.empty(); }

    std::vector<Anchor> anchors(bool at_origin) const {
        std::vector<Anchor> found;
        const auto add = [&](const DatedCommit& commit) {
            // In a group, every member logs the primary's stamp as the original one.
            const auto& stamp = at_origin || channel_.group_applier ? commit.original : commit.immediate;
            const auto* clock = at_origin ? origin_of(commit.gtid) : &source_;
            if (!stamp || !clock)
                return false;
            // A stamp from a former source is by a clock that we do not know.
            const bool own =
                clock->uuid == commit.gtid.origin.uuid || clock->group == commit.gtid.origin.uuid;
            if (at_origin && !own && commit.immediate && commit.immediate != commit.original &&
                is_origin(source_))
                found.push_back(anchor_at(commit.gtid, *commit.immediate, *clock->status));
            else
                found.push_back(anchor_at(commit.gtid, *stamp, *clock->status));
            return true;
        };
        for (const auto& commit : channel_.status.commits)
            add(commit);
        if (const auto& dating = memory_.dating; dating && !add(dating->commit)) {
            // The header's time is the origin's, however many hops it has come.
            const auto* clock = at_origin || is_origin(source_) ? only_origin() : nullptr;
            if (clock)
                found.push_back(anchor_at(dating->commit.gtid, dating->header_time, *clock->status, 1s));
        }
        return found;
    }

    /// The top of the chain, if that is a plain chain and we know its clock.
    const Server* only_origin() const {
        const auto* server = &source_;
        for (auto hops = graph_.upstream_of(replica_).size(); hops > 0 && server->channels.size() == 1;
             --hops)
            server = graph_.source_of(server->channels.front());
        return is_origin(*server) ? server : nullptr;
    }

    CommitWindow on_server(const Server& server, const gtid::GtidSet& missing,
                           std::span<const Anchor> known) {
        const auto* mark = memory_of(server).log.oldest_with(missing);
        return mark ? locate(missing, *mark, mark->here, known)
                    : CommitWindow::none_before(server.status->sent);
    }

    Reading read(bool by_gtid, const gtid::GtidSet& logged, gtid::GtidSet applied,
                 const gtid::GtidSet& received) {
        Reading reading{.by_gtid = by_gtid, .missing = logged - applied};
        reading.applied = std::move(applied);
        reading.not_received = reading.missing - received;
        reading.hop = reading.receive = reading.at_origin = CommitWindow::none_before(source_.status->sent);
        const auto* mark = memory_of(source_).log.oldest_with(reading.missing);
        if (!mark)
            return reading;
        const auto by_source = anchors(false);
        // One stamp dates a backlog from several origins or tags, which would each be unknown by themselves.
        auto leading = is_sharp(mark->here) ? reading.missing : of_first_origin(reading.missing);
        if ((leading & mark->added).empty())
            leading = reading.missing;
        reading.hop = locate(leading, *mark, mark->here, by_source);
        reading.receive = on_server(source_, reading.not_received, by_source);
        reading.at_origin =
            locate(only_origin() ? leading : reading.missing, *mark, mark->at_origin, anchors(true));
        // Old servers stamp no commits. While they work off a backlog older than our polls, this is all there
        // is.
        const auto coarse = by_seconds_behind(channel_.status, status_);
        if (coarse && !is_sharp(reading.at_origin) && overlap(*coarse, reading.at_origin) && only_origin()) {
            reading.at_origin = CommitWindow::between(std::max(coarse->earliest, reading.at_origin.earliest),
                                                      std::min(coarse->latest, reading.at_origin.latest));
            reading.by_seconds_behind = true;
            if (is_origin(source_))
                reading.hop = reading.at_origin;
        }
        return reading;
    }

    Reading read_gtids() {
        return read(true, memory_of(source_).transactions,
                    applied_transactions(status_) | shared_history(status_, *source_.status),
                    retrieved_transactions(channel_.status));
    }

    Reading read_positions() {
        const auto& channel = channel_.status;
        const auto up_to = [&](const LogPosition& applied) {
            return read(false, as_set(source_.status->binlog_end), as_set(applied), as_set(channel.received));
        };
        if (status_.settings->applier_workers == 0 || channel.applier != ThreadState::Running)
            return up_to(channel.applied);

        // Parallel workers move the position only at checkpoints, so they may be further than it says.
        const auto* busy = oldest_busy_worker(channel);
        const bool tells_when_busy =
            stamps_commits(status_) && stamps_commits(*source_.status) && !channel.workers.empty();
        if (!busy && tells_when_busy && channel.applier_activity.contains("has read all relay log"))
            return up_to(channel.received);
        auto reading = up_to(channel.applied);
        if (!reading.hop.has_commit())
            return reading;
        reading.hop.latest += checkpoint_trail;
        reading.at_origin.latest += checkpoint_trail;
        if (busy) {
            reading.hop = stamped_at(*busy->immediate_commit, *source_.status);
            if (const auto* origin = only_origin(); origin && busy->original_commit)
                reading.at_origin =
                    origin == &source_ ? reading.hop : stamped_at(*busy->original_commit, *origin->status);
        }
        return reading;
    }

    /// Adds what has not yet reached the source.
    CommitWindow add_upstream(const Reading& reading) {
        const bool in_ring = graph_.feeds(replica_, source_);
        if (!in_ring && is_answering(source_)) {
            const auto& as_polled = memory_of(source_).lacking;
            auto inherited =
                reading.by_gtid && only_origin()
                    ? as_polled
                    : lacking_since_poll(meter_, graph_, source_, channel_.status.received, status_.received);
            // The source may have caught up between its poll and the replica's.
            inherited.latest += std::max(Duration(), status_.received - source_.status->received);
            why_unknown_ = memory_of(source_).why_unknown;
            if (why_unknown_.empty() && !source_.channels.empty() && is_sharp(reading.hop))
                why_unknown_ = source_.name + " has just passed on a long backlog at once";
            // A gain since its poll widens the bounds, but is no reason to give no number.
            keeps_value_ = inherited.has_commit() && is_sharp(oldest(reading.at_origin, as_polled));
            return narrowed_by_origin(oldest(reading.at_origin, inherited), reading);
        }
        // Here the source's own lag says nothing: it is stale, or counts the replica's transactions too.
        auto window = in_ring ? reading.hop : reading.at_origin;
        for (const auto* server : graph_.upstream_of(replica_)) {
            if (!reading.by_gtid || server == &source_ || server->identity == replica_.identity ||
                !feeds_source(*server))
                continue;
            window =
                oldest(window, server->status
                                   ? on_server(*server, memory_of(*server).transactions - reading.applied, {})
                                   : CommitWindow());
            if (!is_answering(*server))
                why_unknown_ = out_of_sight(*server);
        }
        return window;
    }

    /// A source that works off a backlog logs much in one poll. The origin's own polls are finer.
    CommitWindow narrowed_by_origin(const CommitWindow& window, const Reading& reading) {
        const auto* origin = only_origin();
        if (!reading.by_gtid || !origin || origin == &source_ || !is_answering(*origin) ||
            !has_gtids(*origin->status))
            return window;
        const auto& written = memory_of(*origin).transactions;
        const auto direct = on_server(*origin, written - reading.applied, anchors(true));
        const bool source_has_moved_on = !memory_of(source_).transactions.contains(written & reading.applied);
        if (source_has_moved_on && is_sharp(direct))
            return direct;
        if (!overlap(direct, window))
            return window;
        const auto earliest = std::max(window.earliest, direct.earliest);
        const auto latest = std::min(window.latest, direct.latest);
        const bool is_finer = direct.latest - direct.earliest <= window.latest - window.earliest;
        return {earliest, std::clamp(is_finer ? direct.likely : window.likely, earliest, latest), latest};
    }

    /// Whether its transactions come through this channel, and not by way of the replica's other ones.
    bool feeds_source(const Server& server) const {
        Graph::Servers path{&source_};
        for (std::size_t next = 0; next < path.size(); ++next) { // NOLINT(modernize-loop-convert): it grows
            for (const auto& channel : path[next]->channels) {
                const auto* above = graph_.source_of(channel);
                if (above != &replica_ && channel.status.auto_position && !std::ranges::contains(path, above))
                    path.push_back(above);
            }
        }
        return std::ranges::contains(path, &server);
    }

    /// With no word from the source, what has arrived and waits is at least as old as its arrival.
    CommitWindow from_replica_alone() {
        const auto& channel = channel_.status;
        const auto retrieved = retrieved_transactions(channel);
        const bool by_gtid = has_gtids(status_) && !retrieved.empty();
        // Before its first connection, it has read up to position 4 of no file.
        const auto received = by_gtid || channel.received.file.empty() ? retrieved : as_set(channel.received);
        const auto waiting = received - (by_gtid ? applied_transactions(status_) : as_set(channel.applied));
        memory_.arrivals.record(received, status_.sent, status_.received, {});
        CommitWindow window;
        if (const auto* mark = memory_.arrivals.oldest_with(waiting))
            window.latest = mark->here.latest;
        memory_.arrivals.forget_unused();
        if (const auto age = age_in_relay_log(channel, status_, by_gtid && !waiting.empty()))
            window.latest = std::min(window.latest, status_.received - *age);
        if (by_gtid)
            channel_.not_applied = waiting.count();
        if (source_.status)
            why_unknown_ = channel.applied.file.empty()
                               ? "it has not yet connected to its source"
                               : fmt::format("the binlog position of {} cannot be read", source_.name);
        channel_.lag = channel_.hop_lag = to_lag(window);
        channel_.receive_lag = to_lag({});
        return window;
    }

    void count_backlog(const Reading& reading) {
        if (!is_answering(source_))
            return;
        channel_.bytes_behind =
            reading.missing.empty() ? 0 : bytes_after(channel_.status.applied, *source_.status);
        if (!reading.by_gtid && !reading.missing.empty())
            return;
        // Without auto-positioning, MariaDB does not say which GTIDs have arrived.
        if (!status_.settings->mariadb || channel_.status.auto_position || reading.missing.empty()) {
            channel_.not_received = reading.not_received.count();
            channel_.not_applied = reading.missing.count() - reading.not_received.count();
        }
        if (const auto origins = reading.missing.entries(); origins.size() == 1 && !status_.settings->mariadb)
            channel_.oldest_missing =
                gtid::Gtid{origins.front().origin, origins.front().intervals.front().first}.text();
        auto everything = reading.missing;
        for (const auto* server : graph_.upstream_of(replica_)) {
            if (reading.by_gtid && server != &source_ && server->status && feeds_source(*server))
                everything = everything | (memory_of(*server).transactions - reading.applied);
        }
        if (reading.by_gtid || channel_.lag.value == 0s)
            channel_.transactions_behind = everything.count();
    }

    /// Worth a dump: the polls give no value, or only a rough one for a replica that is not moving.
    bool needs_dating(const Reading& reading) const {
        if (reading.missing.empty() || !is_answering(source_) || replica_.alias_of)
            return false;
        if (memory_.dating && reading.missing.contains(memory_.dating->commit.gtid))
            return false;
        if (reading.by_seconds_behind || !is_sharp(reading.hop))
            return true;
        const bool waits_by_design =
            channel_.status.configured_delay > 0s && channel_.status.applier == ThreadState::Running;
        const bool rough = reading.hop.latest - reading.hop.earliest > precise_enough;
        return stamps_commits(*source_.status) && rough && !waits_by_design && stands_still_ &&
               channel_.hop_lag.at_least > 500ms;
    }

    /// Whether the bounds are close enough to put a number on it.
    bool is_sharp(const CommitWindow& window) const {
        const auto least = std::max(Duration(), status_.sent - window.latest);
        const auto round_trips = status_.received - status_.sent +
                                 (source_.status ? source_.status->received - source_.status->sent : 0s);
        const auto width = status_.received - window.earliest - least - 2 * round_trips;
        if (!window.has_commit())
            return width <= meter_.interval + 500ms;
        return width <= std::max({2 * meter_.interval + 1500ms, Duration(3500ms), least / 20});
    }

    static std::string out_of_sight(const Server& server) {
        return fmt::format(fmt::runtime(is_monitored(server) ? "{} is out of reach" : "{} is not monitored"),
                           server.name);
    }

    Lag to_lag(const CommitWindow& window, bool however_wide = false) const {
        const auto age = [](Instant at, Instant committed) { return std::max(Duration(), at - committed); };
        Lag lag{.at_least = age(status_.sent, window.latest)};
        if ((however_wide || is_sharp(window)) && (is_answering(source_) || window.has_commit())) {
            lag.at_most = age(std::max(now_, status_.received), window.earliest);
            const auto moment = stands_still_ ? now_ : status_.sent + (status_.received - status_.sent) / 2;
            lag.value =
                std::clamp(age(moment, window.likely), *lag.at_least, std::max(*lag.at_least, *lag.at_most));
            lag.at_most = std::max(lag.at_most, lag.value);
        } else if (!is_answering(source_)) {
            lag.why_unknown = "its source " + out_of_sight(source_);
        } else {
            lag.why_unknown =
                why_unknown_.empty() ? "it fell behind while its source was not being polled" : why_unknown_;
        }
        return lag;
    }

    LagMemory& meter_;
    const Graph& graph_;
    const Server& replica_;
    const ServerStatus& status_;
    Channel& channel_;
    const Server& source_;
    LagMemory::OfChannel& memory_;
    Instant now_;
    bool stands_still_ = false; ///< It has applied nothing of what it lacked at the last poll.
    bool keeps_value_ = false;
    std::string why_unknown_;
};

} // namespace

CommitWindow measure_channel(LagMemory& memory, const Graph& graph, const Server& replica, Channel& channel,
                             Instant now, std::vector<DatingRequest>& requests) {
    return Measurement(memory, graph, replica, channel, now).run(requests);
}

} // namespace relaylens::replication
