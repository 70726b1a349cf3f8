#include "models/lag/hop.h"

#include "models/lag/commit_stamps.h"
#include "models/topology/progress.h"

#include <algorithm>
#include <utility>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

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

bool is_origin(const Server& server) {
    return server.status && server.channels.empty();
}

} // namespace

Hop::Hop(LagMemory& meter, const Graph& graph, const Server& replica, const Channel& channel)
    : meter_(meter), graph_(graph), replica_(replica), status_(*replica.status), channel_(channel),
      source_(graph.at(*channel.source)), memory_(meter.channels[{replica.key, channel.status.name}]) {}

std::optional<Hop::Reading> Hop::compare() {
    const auto& channel = channel_.status;
    // By file position, MariaDB's sources need no domains of their own, so their numbers may clash.
    const bool may_clash = has_gtid_domains(status_) && !channel.auto_position && status_.channels.size() > 1;
    const bool by_gtid = source_.status && has_gtids(status_) && has_gtids(*source_.status) && !may_clash &&
                         share_gtid_kind(status_, *source_.status);
    const bool by_position = source_.status && !source_.status->binlog_end.file.empty() &&
                             !channel.applied.file.empty() && !(by_gtid && channel.auto_position);
    if (!by_gtid && !by_position)
        return std::nullopt;

    auto reading = by_gtid ? read_gtids() : read_positions();
    // Without auto-positioning, a replica may have started with a history unlike its source's.
    if (by_gtid && by_position && !reading.missing.empty()) {
        auto other = read_positions();
        if (reading.hop.latest < other.hop.earliest || (!is_sharp(reading.hop) && is_sharp(other.hop)))
            reading = std::move(other);
        else
            reading.receive = other.receive;
    }

    return reading;
}

bool Hop::source_went_back() {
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

bool Hop::is_sharp(const CommitWindow& window) const {
    const auto least = std::max(Duration(), status_.sent - window.latest);
    const auto round_trips = status_.received - status_.sent +
                             (source_.status ? source_.status->received - source_.status->sent : 0s);
    const auto width = status_.received - window.earliest - least - 2 * round_trips;
    if (!window.has_commit())
        return width <= meter_.interval + 500ms;
    return width <= std::max({2 * meter_.interval + 1500ms, Duration(3500ms), least / 20});
}

const Server* Hop::only_origin() const {
    const auto* server = &source_;
    for (auto hops = graph_.upstream_of(replica_).size(); hops > 0 && server->channels.size() == 1; --hops)
        server = graph_.source_of(server->channels.front());
    return is_origin(*server) ? server : nullptr;
}

std::vector<Anchor> Hop::anchors(bool at_origin) const {
    std::vector<Anchor> found;
    const auto add = [&](const DatedCommit& commit) {
        // In a group, every member logs the primary's stamp as the original one.
        const auto& stamp =
            at_origin || channel_.kind == LinkKind::Group ? commit.original : commit.immediate;
        const auto* clock = at_origin ? origin_of(commit.gtid) : &source_;
        if (!stamp || !clock)
            return false;
        // A stamp from a former source is by a clock that we do not know.
        const bool own = clock->uuid == commit.gtid.origin.uuid || clock->group == commit.gtid.origin.uuid;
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

CommitWindow Hop::on_server(const Server& server, const gtid::GtidSet& missing,
                            std::span<const Anchor> known) {
    const auto* mark = memory_of(server).log.oldest_with(missing);
    return mark ? locate(missing, *mark, mark->here, known) : CommitWindow::none_before(server.status->sent);
}

gtid::GtidSet Hop::of_first_origin(const gtid::GtidSet& missing) const {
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

const Server* Hop::origin_of(const gtid::Gtid& gtid) const {
    if (is_origin(source_))
        return &source_;
    for (const auto* server : graph_.upstream_of(replica_)) {
        const bool primary = server->group == gtid.origin.uuid && is_origin(*server);
        if (server->status && (server->uuid == gtid.origin.uuid || primary))
            return server;
    }
    return nullptr;
}

Hop::Reading Hop::read(bool by_gtid, const gtid::GtidSet& logged, gtid::GtidSet applied,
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

Hop::Reading Hop::read_gtids() {
    return read(true, memory_of(source_).transactions,
                applied_transactions(status_) | shared_history(status_, *source_.status),
                retrieved_transactions(channel_.status));
}

Hop::Reading Hop::read_positions() {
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
        const auto doubt = perhaps_committed(*busy);
        reading.hop.latest += doubt;
        reading.at_origin.latest += doubt;
    }
    return reading;
}

Duration Hop::perhaps_committed(const Worker& oldest_busy) {
    if (std::exchange(memory_.oldest_held, oldest_busy.immediate_commit) != oldest_busy.immediate_commit)
        memory_.held_since = status_.sent;
    if (memory_.held_since < status_.sent)
        return {};
    const auto newest = std::ranges::max(channel_.status.workers, {}, &Worker::immediate_commit);
    return std::min<Duration>(*newest.immediate_commit - *oldest_busy.immediate_commit, checkpoint_trail);
}

} // namespace relaylens::replication
