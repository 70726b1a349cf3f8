#include "models/findings/errant_target.h"
#include "models/findings/rules/rules.h"
#include "models/topology/progress.h"
#include "models/topology/wording.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

Finding errant(const Server& replica, const Graph& graph) {
    const bool in_ring = graph.in_ring(replica);
    const auto& target = *errant_target(replica, graph.upstream_of(replica)).server;
    auto repair = commit_empty_transactions(replica.errant);
    if (!repair.empty()) {
        // On another replica, they would be errant there too.
        if (target.status)
            repair = {step::Sql{empty_transactions_sql(replica.errant, is_server_sql(*target.status))}};
        repair = RepairSteps{step::Remark{"Only on " + target.name +
                                          ". This makes the GTID sets equal, not the data."}} +
                 repair;
    }
    auto finding = finding_on(replica,
                              fact::ErrantTransactions{replica.errant.count(), replica.errant_grows, in_ring,
                                                       !replica.status->read_only},
                              std::move(repair));
    finding.gtids = errant_gtids(replica);
    return finding;
}

/// Transactions of a source that one channel has, and the source itself has lost.
struct LossOnChannel {
    const Server* replica = nullptr;
    const Channel* channel = nullptr;
    std::string gtids;
    std::uint64_t count = 0;
    bool reused = false;
    Duration patience{};
};

/// `losses` are not empty. The first gets the finding, which names the others.
PendingFinding lost_by(const Server& source, std::span<const LossOnChannel> losses) {
    fact::SourceLostTransactions lost{source.name};
    for (const auto& loss : losses)
        lost.losses.emplace_back(loss.replica->name, loss.count, loss.reused);
    const auto& first = losses.front();
    auto finding = finding_on(*first.replica, *first.channel, std::move(lost));
    finding.gtids = first.gtids;
    if (first.reused)
        finding.severity = Severity::Warning;
    return {std::move(finding), first.patience, first.patience > Duration() ? first.gtids : ""};
}

/// A MariaDB receiver may stay connected through a reset, and then waits for ever.
std::optional<LossOnChannel> lost_in_domain(const Server& replica, const Channel& channel,
                                            const Server& source) {
    using namespace std::chrono_literals;
    if (!is_answering(source) || !has_gtid_domains(*source.status) || !source.status->settings->log_bin ||
        !channel.status.auto_position || source.status->sent < replica.status->sent - 500ms)
        return std::nullopt;
    for (const auto& last : replica.status->mariadb_replicated.gtids()) {
        // Under writes the replica is ahead of the source's poll, but never twice by the same GTID.
        if (last.server_id == source.server_id && !has_logged(*source.status, last))
            return LossOnChannel{&replica, &channel, last.text(), 0, false, 1s};
    }
    return std::nullopt;
}

/// Whether `gtids` are the source's own, and both servers now count them as executed. A source that has
/// purged them gives them to no other transactions.
bool both_have(const std::string& gtids, const Server& replica, const Server& source) {
    if (const auto last = gtid::MariadbGtid::parse(gtids))
        return last->server_id == source.server_id && has_logged(*source.status, *last) &&
               has_applied(*replica.status, *last);
    const auto lost = gtid::GtidSet::parse(gtids);
    return source.uuid && !lost.of_server(*source.uuid).empty() && replica.status->executed.contains(lost) &&
           source.status->executed.contains(lost) && !source.status->purged.contains(lost);
}

/// Once the source has used the lost numbers again the sets are equal, though the data need not be.
std::optional<LossOnChannel> reused_by_source(const Server& replica, const Channel& channel,
                                              const Server& source, const RuleContext& context) {
    if (const auto read = context.reused.find({replica.key, source.key}); read != context.reused.end())
        return LossOnChannel{&replica, &channel, read->second.text(), 0, true};
    const auto loss = std::ranges::find_if(context.standing, [&](const Finding& finding) {
        return finding.code == fact::SourceLostTransactions::code && finding.server == replica.key &&
               finding.channel == channel.status.name;
    });
    if (loss == context.standing.end() || !source.status || !both_have(loss->gtids, replica, source))
        return std::nullopt;
    return LossOnChannel{&replica, &channel, loss->gtids, 0, true};
}

/// The holes that will not close by themselves, as those between parallel workers do.
gtid::GtidSet lasting_holes(const Server& replica, const Channel& channel, const Server& source) {
    const auto& status = *replica.status;
    auto holes = (status.executed.holes() & source.status->executed) - status.owned;
    if (replica.group)
        holes = holes - holes.of_server(*replica.group);
    for (const auto& other : replica.channels) {
        const bool has_work =
            other.status.applier != ThreadState::Running || other.status.applied != other.status.received;
        if (&other != &channel || has_work)
            holes = holes - other.status.retrieved;
    }
    return holes;
}

} // namespace

void suspect_gtids(const RuleContext& context, PendingFindings& found) {
    constexpr Code lost_code = fact::SourceLostTransactions::code;
    std::map<ServerKey, std::vector<LossOnChannel>> losses; // one finding for each source
    const auto report_loss = [&](const Server& source, LossOnChannel loss) {
        if (context.is_muted(*loss.replica, lost_code))
            found.push_back(lost_by(source, {&loss, 1}));
        else
            losses[source.key].push_back(std::move(loss));
    };
    for (const auto& replica : context.servers) {
        if (!is_examined(replica))
            continue;
        // A source that lost its own transactions lost those of former sources with them.
        const bool told_as_lost = !replica.lost_by_source.empty() && !context.is_muted(replica, lost_code);
        if (has_errant(replica) && !told_as_lost)
            found.push_back({errant(replica, context.graph)});
        for (const auto& channel : replica.channels) {
            const auto& source = *context.graph.source_of(channel);
            if (auto lost = lost_in_domain(replica, channel, source))
                report_loss(source, std::move(*lost));
            else if (auto reused = reused_by_source(replica, channel, source, context);
                     reused && replica.lost_by_source.empty())
                report_loss(source, std::move(*reused));
            if (!source.status || !source.uuid || !traits_of(channel.kind).reads_binlog)
                continue;
            if (const auto lost = replica.lost_by_source.of_server(*source.uuid); !lost.empty())
                report_loss(source, {&replica, &channel, lost.text(), lost.count()});
            const auto holes = lasting_holes(replica, channel, source);
            // A receiver that is off cannot fetch them, and has a finding of its own.
            const bool told_as_off = channel.status.receiver != ThreadState::Running &&
                                     std::ranges::none_of(found, [&](const PendingFinding& other) {
                                         return other.finding.server == replica.key &&
                                                other.finding.code.stops == Stops::Receiver &&
                                                context.is_muted(other.finding);
                                     });
            if (holes.empty() || told_as_off)
                continue;
            const auto& first = holes.entries().front();
            found.push_back(
                {.finding = finding_on(replica, channel, fact::GtidGap{source.name, holes.count()}),
                 .subject = gtid::Gtid{first.origin, first.intervals.front().first}.text()});
            found.back().finding.gtids = holes.text();
        }
    }
    for (const auto& [source, on_replicas] : losses)
        found.push_back(lost_by(context.graph.at(source), on_replicas));
}

} // namespace relaylens::replication
