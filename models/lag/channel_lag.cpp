#include "models/lag/channel_lag.h"

#include "models/base/diagnostic_log.h"
#include "models/lag/commit_stamps.h"
#include "models/lag/hop.h"
#include "models/topology/progress.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

/// In the order of LinkKind.
constexpr std::array estimators{&estimate_channel, &estimate_group};

/// With bounds this close, a dump could tell nothing more.
constexpr Duration precise_enough = 100ms;

/// The last transactions that a MariaDB replica has applied under its source's id, in domains that it has.
/// If the source lacks them, it was restored, or is another cluster's server with the same id.
std::vector<gtid::MariadbGtid> written_by_source(const ServerStatus& replica, const ChannelStatus& channel,
                                                 const ServerStatus& source) {
    std::vector<gtid::MariadbGtid> written;
    if (!channel.auto_position || replica.channels.size() > 1)
        return written;
    for (const auto& last : replica.mariadb_replicated.gtids()) {
        if (last.server_id == source.server_id && has_logged(source, {last.domain, last.server_id, 0}))
            written.push_back(last);
    }
    return written;
}

std::string_view name_of(Basis basis) {
    constexpr std::array names{
        "nothing", "watermark", "commit timestamp", "event time", "Seconds_Behind_Source", "relay log"};
    return names.at(std::to_underlying(basis));
}

class Measurement {
public:
    Measurement(LagMemory& meter, const Graph& graph, const Server& replica, Channel& channel, Instant now)
        : graph_(graph), replica_(replica), status_(*replica.status), channel_(channel),
          source_(graph.at(*channel.source)), memory_(meter.channels[{replica.key, channel.status.name}]),
          hop_{meter, graph, replica, status_, channel.status, source_, memory_}, now_(now) {
        if (memory_.source != source_.key)
            memory_ = {.source = source_.key};
    }

    Unapplied run(std::vector<CommitTimeLookup>& requests) {
        const auto& channel = channel_.status;
        if (source_went_back()) {
            channel_.lag = channel_.hop_lag = channel_.receive_lag = {
                .why_unknown = fmt::format("{} has lost a part of its binlog", source_.name)};
            return {};
        }
        auto reading = estimators.at(std::to_underlying(channel_.kind))(hop_);
        if (!reading)
            return from_replica_alone();

        stands_still_ = now_ - status_.received < hop_.meter.interval * 9 / 10 && !memory_.missing.empty() &&
                        reading->missing.contains(memory_.missing);
        auto unapplied = add_upstream(*reading);
        channel_.hop_lag = to_lag(reading->immediate);
        channel_.receive_lag = to_lag(reading->receive);
        channel_.lag = to_lag(unapplied.oldest);
        count_backlog(*reading);
        log_terms(unapplied.oldest, reading->missing, reading->by_gtid);
        if (needs_look_up(*reading))
            requests.push_back({{replica_.key, channel.name},
                                source_.key,
                                replica_.status,
                                reading->by_gtid ? std::nullopt : std::optional(channel.applied),
                                !hop_.is_sharp(reading->immediate)});
        memory_.missing = std::move(reading->missing);
        return unapplied;
    }

private:
    /// After a reset or a restore, the source gives old numbers to new transactions, which so seem applied.
    bool source_went_back() {
        if (is_answering(source_) && source_.status->sent >= memory_.read_by) {
            const auto& end = source_.status->binlog_end;
            const auto& received = channel_.status.received;
            memory_.past_the_end = !end.file.empty() && memory_.read_up_to > end && received > end;
            memory_.past_the_end |= !std::ranges::all_of(memory_.applied_of_source, [&](const auto& applied) {
                return has_logged(*source_.status, applied);
            });
            memory_.read_up_to = received;
            memory_.applied_of_source = written_by_source(status_, channel_.status, *source_.status);
            memory_.read_by = status_.received;
        }
        return memory_.past_the_end ||
               (source_.uuid && !replica_.lost_by_source.of_server(*source_.uuid).empty());
    }

    /// Adds what has not yet reached the source.
    Unapplied add_upstream(const HopReading& reading) {
        const auto& upstream = graph_.upstream_of(replica_);
        const auto& above = hop_.memory_of(source_);
        // In a ring the source's own lag says nothing, since it counts the replica's transactions too.
        const bool in_ring = graph_.feeds(replica_, source_);
        auto window = in_ring ? reading.immediate : oldest(reading.original, inherited(reading));
        if (in_ring && !reading.by_gtid && upstream.size() > 2)
            window = window.without_earliest();
        if (!in_ring && is_answering(source_)) {
            why_unknown_ = above.why_unknown;
            if (why_unknown_.empty() && !source_.channels.empty() && hop_.is_sharp(reading.immediate))
                why_unknown_ = source_.name + " has just passed on a long backlog at once";
        }
        if (!reading.by_gtid)
            return {window};

        // GTIDs can be held against every server upstream, whatever the relays did between the polls.
        behind_ = reading.missing;
        for (const auto* server : upstream) {
            if (server == &source_ || server->identity == replica_.identity || !feeds_source(*server))
                continue;
            if (!is_answering(*server) && (in_ring || !is_answering(source_)))
                why_unknown_ = out_of_sight(*server);
            auto& of_server = hop_.memory_of(*server);
            const auto missing = of_server.transactions - reading.applied;
            behind_ = behind_ | missing;
            const bool is_top = server == hop_.only_origin();
            const auto direct = of_server.log.locate(
                missing, Commit::Immediate, is_top ? hop_.anchors(Commit::Original, true) : Anchors());
            // What a relay wrote itself, the top knows nothing of.
            const bool tells_all = is_top && std::ranges::none_of(behind_.entries(), [&](const auto& entry) {
                                       return of_server.transactions.intervals_of(entry.origin).empty();
                                   });
            window = in_ring ? oldest(window, direct)
                             : narrowed(window, tells_all ? direct : direct.only_latest());
        }
        const auto beyond = in_ring ? gtid::GtidSet() : above.unapplied.transactions;
        return {window, beyond.transform([&](const auto& set) { return (set - reading.applied) | behind_; })};
    }

    /// The source's own backlog is the replica's too, unless the source has passed some of it on since. A
    /// relay that catches up can gain any amount between two polls, and between two statements of one.
    CommitWindow inherited(const HopReading& reading) const {
        const auto& above = hop_.memory_of(source_);
        const auto& [window, transactions] = above.unapplied;
        if (!is_answering(source_))
            return {.earliest = window.earliest, .estimate = {.from = window.estimate.from}};
        const bool lacks_it = reading.by_gtid && transactions
                                  ? (*transactions & reading.applied).empty()
                                  : !above.previous_binlog_end.file.empty() && status_.channels.size() == 1 &&
                                        channel_.status.received <= above.previous_binlog_end;
        return lacks_it ? window : window.without_latest();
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
    Unapplied from_replica_alone() {
        const auto& channel = channel_.status;
        const auto retrieved = retrieved_transactions(channel);
        const bool by_gtid = has_gtids(status_) && !retrieved.empty();
        // Before its first connection, it has read up to position 4 of no file.
        const auto received = by_gtid || channel.received.file.empty() ? retrieved : as_set(channel.received);
        const bool trails =
            !by_gtid && status_.settings->applier_workers > 0 && channel.applier == ThreadState::Running;
        const auto waiting = received - (by_gtid  ? applied_transactions(status_)
                                         : trails ? received
                                                  : as_set(channel.applied));
        memory_.arrivals.record(received, status_.sent, status_.received, {});
        auto arrived = memory_.arrivals.locate(waiting, Commit::Immediate).latest.at;
        memory_.arrivals.forget_unused();
        if (channel.last_queued_commit && channel.last_queued_arrival) {
            const auto queued = stamped_at(*channel.last_queued_arrival, status_).latest.at;
            const auto* busy = oldest_busy_worker(channel, commits_in_order(status_));
            if (busy && (!by_gtid || waiting.contains(gtid::GtidSet::parse(busy->gtid))))
                arrived = std::min(arrived, queued - (*channel.last_queued_commit - *busy->immediate_commit));
            else if (by_gtid && !waiting.empty())
                arrived = std::min(arrived, queued);
        }
        const auto window = arrived < distant_future
                                ? CommitWindow::between(distant_past, arrived, Basis::RelayLog)
                                : CommitWindow();
        if (by_gtid)
            channel_.not_applied = waiting.count();
        if (source_.status)
            why_unknown_ = channel.applied.file.empty()
                               ? "it has not yet connected to its source"
                               : fmt::format("the binlog position of {} cannot be read", source_.name);
        channel_.lag = channel_.hop_lag = to_lag(window);
        channel_.receive_lag = to_lag({});
        log_terms(window, waiting, by_gtid);
        return {window, by_gtid ? std::optional(waiting) : std::nullopt};
    }

    void count_backlog(const HopReading& reading) {
        if (!is_answering(source_))
            return;
        channel_.bytes_behind =
            reading.missing.empty() ? 0 : bytes_after(channel_.status.applied, *source_.status);
        if (!reading.by_gtid && !reading.missing.empty())
            return;
        // Without auto-positioning, MariaDB does not say which GTIDs have arrived.
        if (!has_gtid_domains(status_) || channel_.status.auto_position || reading.missing.empty()) {
            channel_.not_received = reading.not_received.count();
            channel_.not_applied = reading.missing.count() - reading.not_received.count();
        }
        if (const auto origins = reading.missing.entries(); origins.size() == 1 && !has_gtid_domains(status_))
            channel_.oldest_missing =
                gtid::Gtid{origins.front().origin, origins.front().intervals.front().first}.text();
        if (reading.by_gtid || channel_.lag.value == 0s)
            channel_.transactions_behind = behind_.count();
    }

    /// Worth a dump: the polls give no value, or only a rough one for a replica that is not moving.
    bool needs_look_up(const HopReading& reading) const {
        if (reading.missing.empty() || !is_answering(source_) || replica_.alias_of)
            return false;
        if (memory_.looked_up && reading.missing.contains(memory_.looked_up->commit.gtid))
            return false;
        if (reading.by_seconds_behind || !hop_.is_sharp(reading.immediate))
            return true;
        const bool waits_by_design =
            channel_.status.configured_delay > 0s && channel_.status.applier == ThreadState::Running;
        const bool rough = reading.immediate.estimate.to - reading.immediate.estimate.from > precise_enough;
        return stamps_commits(*source_.status) && rough && !waits_by_design && stands_still_ &&
               channel_.hop_lag.at_least > 500ms;
    }

    static std::string out_of_sight(const Server& server) {
        return fmt::format(fmt::runtime(is_monitored(server) ? "{} is out of reach" : "{} is not monitored"),
                           server.name);
    }

    Lag to_lag(const CommitWindow& window) const {
        const auto age = [](Instant at, Instant committed) { return std::max(Duration(), at - committed); };
        Lag lag{.at_least = age(status_.sent, window.latest.at)};
        if (hop_.is_sharp(window) && (is_answering(source_) || window.has_commit())) {
            const auto moment = stands_still_ ? now_ : status_.sent + (status_.received - status_.sent) / 2;
            lag.value = age(moment, window.estimate.likely);
            lag.likely_at_least = age(status_.sent, window.estimate.to);
            if (window.earliest.at > distant_past)
                lag.at_most = age(std::max(now_, status_.received), window.earliest.at);
        } else if (!is_answering(source_)) {
            lag.why_unknown = "its source " + out_of_sight(source_);
        } else {
            lag.why_unknown =
                why_unknown_.empty() ? "it fell behind while its source was not being polled" : why_unknown_;
        }
        return lag;
    }

    /// A replica that lacks nothing takes no line, so that a large fleet costs little.
    void log_terms(const CommitWindow& window, const gtid::GtidSet& missing, bool by_gtid) const {
        if (!diagnostics_enabled() || (channel_.lag.value == 0s && missing.empty()))
            return;
        const auto& channel = channel_.status;
        const auto age = [&](Instant moment) {
            return moment > distant_past && moment < distant_future
                       ? fmt::format("{:.3f}", to_seconds(status_.sent - moment))
                       : "-";
        };
        const auto round_trip = [](const Server& server) {
            return server.status ? format_duration(server.status->received - server.status->sent) : "-";
        };
        diagnostic("lag of {} '{}' in s: {} ({} to {}), at least {} by {}, at most {} by {}; lacks {} of {}, "
                   "polled {} s "
                   "before; round trips {} and {}; applied {}, received {}, SBS {}",
                   replica_.name, channel.name, age(window.estimate.likely), age(window.estimate.to),
                   age(window.estimate.from), age(window.latest.at), name_of(window.latest.basis),
                   age(window.earliest.at), name_of(window.earliest.basis),
                   missing.empty()                         ? "nothing"
                   : by_gtid && !has_gtid_domains(status_) ? missing.text()
                                                           : "some",
                   source_.name, age(source_.status ? source_.status->sent : distant_past),
                   round_trip(replica_), round_trip(source_), channel.applied.text(), channel.received.text(),
                   channel.seconds_behind_source.value_or(-1));
    }

    const Graph& graph_;
    const Server& replica_;
    const ServerStatus& status_;
    Channel& channel_;
    const Server& source_;
    LagMemory::OfChannel& memory_;
    Hop hop_;
    Instant now_;
    bool stands_still_ = false; ///< It has applied nothing of what it lacked at the last poll.
    gtid::GtidSet behind_;      ///< What it lacks of all servers upstream.
    std::string why_unknown_;
};

} // namespace

Unapplied measure_channel(LagMemory& memory, const Graph& graph, const Server& replica, Channel& channel,
                          Instant now, std::vector<CommitTimeLookup>& requests) {
    return Measurement(memory, graph, replica, channel, now).run(requests);
}

} // namespace relaylens::replication
