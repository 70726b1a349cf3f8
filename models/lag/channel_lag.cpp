#include "models/lag/channel_lag.h"

#include "models/lag/commit_stamps.h"
#include "models/lag/hop.h"
#include "models/lag/relay_progress.h"
#include "models/topology/progress.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

/// With bounds this close, a dump could tell nothing more.
constexpr Duration precise_enough = 100ms;
/// By file position, what parallel workers report can trail their commits by up to a checkpoint.
constexpr Duration checkpoint_period = 300ms;

class Measurement {
public:
    Measurement(LagMemory& meter, const Graph& graph, const Server& replica, Channel& channel, Instant now)
        : meter_(meter), graph_(graph), replica_(replica), status_(*replica.status), channel_(channel),
          source_(graph.at(*channel.source)), memory_(meter.channels[{replica.key, channel.status.name}]),
          hop_(meter, graph, replica, channel), now_(now) {
        if (memory_.source != source_.key)
            memory_ = {.source = source_.key};
    }

    /// Returns when the oldest transaction that the replica lacks was committed at its origin.
    CommitWindow run(std::vector<CommitTimeLookup>& requests) {
        const auto& channel = channel_.status;
        if (hop_.source_went_back()) {
            channel_.lag = channel_.hop_lag = channel_.receive_lag = {
                .why_unknown = fmt::format("{} has lost a part of its binlog", source_.name)};
            return {};
        }
        auto compared = hop_.compare();
        if (!compared)
            return from_replica_alone();
        auto& reading = *compared;

        stands_still_ = now_ - status_.received < meter_.interval * 9 / 10 && !memory_.missing.empty() &&
                        reading.missing.contains(memory_.missing);
        const auto from_origin = add_upstream(reading);
        channel_.hop_lag = to_lag(reading.hop);
        channel_.receive_lag = to_lag(reading.receive);
        channel_.lag = to_lag(from_origin, keeps_value_);
        if (!reading.by_gtid && status_.settings->applier_workers > 0 && channel_.lag.at_least)
            channel_.lag.at_least = std::max(Duration(), *channel_.lag.at_least - checkpoint_period);
        count_backlog(reading);
        if (needs_dating(reading))
            requests.push_back({{replica_.key, channel.name},
                                source_.key,
                                replica_.status,
                                reading.by_gtid ? std::nullopt : std::optional(channel.applied),
                                !hop_.is_sharp(reading.hop)});
        memory_.missing = std::move(reading.missing);
        return from_origin;
    }

private:
    LagMemory::OfServer& memory_of(const Server& server) { return meter_.servers[server.key]; }

    /// Adds what has not yet reached the source.
    CommitWindow add_upstream(const Hop::Reading& reading) {
        const bool in_ring = graph_.feeds(replica_, source_);
        if (!in_ring && is_answering(source_)) {
            const auto& as_polled = memory_of(source_).lacking;
            auto inherited =
                reading.by_gtid && hop_.only_origin()
                    ? as_polled
                    : lacking_since_poll(meter_, graph_, source_, channel_.status.received, status_.received);
            // The source may have caught up between its poll and the replica's.
            inherited.latest += std::max(Duration(), status_.received - source_.status->received);
            why_unknown_ = memory_of(source_).why_unknown;
            if (why_unknown_.empty() && !source_.channels.empty() && hop_.is_sharp(reading.hop))
                why_unknown_ = source_.name + " has just passed on a long backlog at once";
            // A gain since its poll widens the bounds, but is no reason to give no number.
            keeps_value_ = inherited.has_commit() && hop_.is_sharp(oldest(reading.at_origin, as_polled));
            return narrowed_by_origin(oldest(reading.at_origin, inherited), reading);
        }
        // Here the source's own lag says nothing: it is stale, or counts the replica's transactions too.
        auto window = in_ring ? reading.hop : reading.at_origin;
        for (const auto* server : graph_.upstream_of(replica_)) {
            if (!reading.by_gtid || server == &source_ || server->identity == replica_.identity ||
                !feeds_source(*server))
                continue;
            window = oldest(
                window, server->status
                            ? hop_.on_server(*server, memory_of(*server).transactions - reading.applied, {})
                            : CommitWindow());
            if (!is_answering(*server))
                why_unknown_ = out_of_sight(*server);
        }
        return window;
    }

    /// A source that works off a backlog logs much in one poll. The origin's own polls are finer.
    CommitWindow narrowed_by_origin(const CommitWindow& window, const Hop::Reading& reading) {
        const auto* origin = hop_.only_origin();
        if (!reading.by_gtid || !origin || origin == &source_ || !is_answering(*origin) ||
            !has_gtids(*origin->status))
            return window;
        const auto& written = memory_of(*origin).transactions;
        const auto direct = hop_.on_server(*origin, written - reading.applied, hop_.anchors(true));
        const bool source_has_moved_on = !memory_of(source_).transactions.contains(written & reading.applied);
        if (source_has_moved_on && hop_.is_sharp(direct))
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

    void count_backlog(const Hop::Reading& reading) {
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
        auto everything = reading.missing;
        for (const auto* server : graph_.upstream_of(replica_)) {
            if (reading.by_gtid && server != &source_ && server->status && feeds_source(*server))
                everything = everything | (memory_of(*server).transactions - reading.applied);
        }
        if (reading.by_gtid || channel_.lag.value == 0s)
            channel_.transactions_behind = everything.count();
    }

    /// Worth a dump: the polls give no value, or only a rough one for a replica that is not moving.
    bool needs_dating(const Hop::Reading& reading) const {
        if (reading.missing.empty() || !is_answering(source_) || replica_.alias_of)
            return false;
        if (memory_.dating && reading.missing.contains(memory_.dating->commit.gtid))
            return false;
        if (reading.by_seconds_behind || !hop_.is_sharp(reading.hop))
            return true;
        const bool waits_by_design =
            channel_.status.configured_delay > 0s && channel_.status.applier == ThreadState::Running;
        const bool rough = reading.hop.latest - reading.hop.earliest > precise_enough;
        return stamps_commits(*source_.status) && rough && !waits_by_design && stands_still_ &&
               channel_.hop_lag.at_least > 500ms;
    }

    static std::string out_of_sight(const Server& server) {
        return fmt::format(fmt::runtime(is_monitored(server) ? "{} is out of reach" : "{} is not monitored"),
                           server.name);
    }

    Lag to_lag(const CommitWindow& window, bool however_wide = false) const {
        const auto age = [](Instant at, Instant committed) { return std::max(Duration(), at - committed); };
        Lag lag{.at_least = age(status_.sent, window.latest)};
        if ((however_wide || hop_.is_sharp(window)) && (is_answering(source_) || window.has_commit())) {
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
    Hop hop_;
    Instant now_;
    bool stands_still_ = false; ///< It has applied nothing of what it lacked at the last poll.
    bool keeps_value_ = false;
    std::string why_unknown_;
};

} // namespace

CommitWindow measure_channel(LagMemory& memory, const Graph& graph, const Server& replica, Channel& channel,
                             Instant now, std::vector<CommitTimeLookup>& requests) {
    return Measurement(memory, graph, replica, channel, now).run(requests);
}

} // namespace relaylens::replication
