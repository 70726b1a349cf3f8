#include "models/base/text.h"
#include "models/dialect/repair/repair_sql.h"
#include "models/findings/rules/rules.h"
#include "models/topology/progress.h"
#include "models/topology/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace relaylens::replication {
namespace {

Finding errant(const Server& replica, bool in_ring) {
    const auto count = replica.errant.count();
    Finding finding{.code = "errant-transactions", .server = replica.key, .gtids = replica.errant.text()};
    finding.summary =
        fmt::format("{} has {} that no upstream server has; {}.", replica.name,
                    count > 0 ? format_count(count, "transaction") : "transactions of its own",
                    replica.errant_grows ? "the set is still growing" : "the set is not growing");
    finding.evidence = {"After a failover to it, its replicas would fetch them, or fail if they are purged."};
    if (in_ring)
        finding.evidence.emplace_back(
            "They will not go round the ring: the next server has applied its "
            "binlog past them, and lacks them. If their changes are wanted, make those there first.");
    else if (!replica.status->read_only)
        finding.evidence.emplace_back("It is not read-only.");
    if (count == 0) {
        finding.gtids = errant_gtids(replica);
        finding.evidence.emplace_back("MariaDB shows only the last of them in each domain.");
    } else if (const auto sql = empty_transactions_sql(replica.errant); !sql.empty()) {
        finding.repair_sql = fmt::format("-- On {}. This makes the GTID sets equal, not the data.\n{}",
                                         in_ring ? "the next server of the ring" : "the topmost source", sql);
    }
    return finding;
}

Finding lost_by_source(const Server& replica, const Channel& channel, const Server& source,
                       std::string_view amount, std::string gtids) {
    return {
        .code = "source-lost-transactions",
        .severity = Severity::Critical,
        .server = replica.key,
        .channel = channel.status.name,
        .summary = fmt::format("{} has {} of {} that {} itself lacks.", replica.name, amount, source.name,
                               source.name),
        .evidence = {"The source will give these GTIDs to new transactions, which the replica will skip.",
                     "This follows a crash without sync_binlog = 1, a restore, or a reset of the binlog."},
        .gtids = std::move(gtids)};
}

/// A MariaDB receiver may stay connected through a reset, and then waits for ever.
std::optional<PendingFinding> lost_by_mariadb(const Server& replica, const Channel& channel,
                                              const Server& source) {
    using namespace std::chrono_literals;
    if (!is_answering(source) || !has_gtid_domains(*source.status) || !source.status->settings->log_bin ||
        !channel.status.auto_position || source.status->sent < replica.status->sent - 500ms)
        return std::nullopt;
    for (const auto& last : replica.status->mariadb_replicated.gtids()) {
        // Under writes the replica is ahead of the source's poll, but never twice by the same GTID.
        if (last.server_id == source.server_id && !has_logged(*source.status, last))
            return PendingFinding{lost_by_source(replica, channel, source, "transactions", last.text()), 1s,
                                  last.text()};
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
std::optional<Finding> reused_by_source(const Server& replica, const Channel& channel, const Server& source,
                                        std::span<const Finding> standing) {
    const auto loss = std::ranges::find_if(standing, [&](const Finding& finding) {
        return finding.code == "source-lost-transactions" && finding.server == replica.key &&
               finding.channel == channel.status.name;
    });
    if (loss == standing.end() || !source.status || !both_have(loss->gtids, replica, source))
        return std::nullopt;
    return Finding{.code = loss->code,
                   .server = replica.key,
                   .channel = channel.status.name,
                   .summary = fmt::format("{} has GTIDs again that it had lost, so {} may have skipped new "
                                          "transactions.",
                                          source.name, replica.name),
                   .evidence = {"Unless the lost transactions themselves were put back, their data differs. "
                                "Compare it, then rebuild the replica or mute this."},
                   .gtids = loss->gtids};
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
    std::map<ServerKey, std::size_t> losses; // one finding for each source, by its place in `found`
    const auto report_loss = [&](const Server& source, PendingFinding loss) {
        if (context.is_muted(loss.finding) || losses.try_emplace(source.key, found.size()).second)
            found.push_back(std::move(loss));
        else
            found[losses.at(source.key)].finding.evidence.push_back(std::move(loss.finding.summary));
    };
    for (const auto& replica : context.servers) {
        if (!is_examined(replica))
            continue;
        // A source that lost its own transactions lost those of former sources with them.
        const bool told_as_lost =
            !replica.lost_by_source.empty() && !context.is_muted(replica, "source-lost-transactions");
        if (has_errant(replica) && !told_as_lost)
            found.push_back({errant(replica, context.graph.in_ring(replica))});
        for (const auto& channel : replica.channels) {
            const auto& source = *context.graph.source_of(channel);
            if (auto lost = lost_by_mariadb(replica, channel, source))
                report_loss(source, std::move(*lost));
            else if (auto reused = reused_by_source(replica, channel, source, context.standing);
                     reused && replica.lost_by_source.empty())
                report_loss(source, {std::move(*reused)});
            if (!source.status || !source.uuid || !traits_of(channel.kind).reads_binlog)
                continue;
            if (const auto lost = replica.lost_by_source.of_server(*source.uuid); !lost.empty())
                report_loss(source, {lost_by_source(replica, channel, source,
                                                    format_count(lost.count(), "transaction"), lost.text())});
            const auto holes = lasting_holes(replica, channel, source);
            // A receiver that is off cannot fetch them, and has a finding of its own.
            const bool told_as_off = channel.status.receiver != ThreadState::Running &&
                                     std::ranges::none_of(found, [&](const PendingFinding& other) {
                                         return other.finding.server == replica.key &&
                                                other.finding.code.starts_with("receiver-") &&
                                                context.is_muted(other.finding);
                                     });
            if (holes.empty() || told_as_off)
                continue;
            const auto& first = holes.entries().front();
            found.push_back({.finding = {.code = "gtid-gap",
                                         .server = replica.key,
                                         .channel = channel.status.name,
                                         .summary = fmt::format(
                                             "{} has skipped {} that {} has.", channel_name(replica, channel),
                                             format_count(holes.count(), "transaction"), source.name),
                                         .evidence = {"It has applied later ones. Do not fill the gap with "
                                                      "empty transactions: their rows would stay missing."},
                                         .gtids = holes.text()},
                             .subject = gtid::Gtid{first.origin, first.intervals.front().first}.text()});
        }
    }
}

} // namespace relaylens::replication
