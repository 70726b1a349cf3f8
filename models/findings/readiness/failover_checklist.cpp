#include "models/base/text.h"
#include "models/findings/readiness/checklist.h"
#include "models/findings/readiness/rule.h"
#include "models/topology/health.h"
#include "models/topology/progress.h"
#include "models/topology/wording.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace relaylens::readiness {
namespace {

using gtid::GtidSet;
using replication::ThreadState;

constexpr std::size_t max_siblings_named = 3;

/// A replica of the source that would be replaced.
struct Contender {
    const Server* server = nullptr;
    const Channel* channel = nullptr;
    bool by_gtid = false;
    GtidSet own;  ///< What it has written itself and the others lack.
    GtidSet held; ///< Applied or in its relay log, without its own.

    const ServerStatus& status() const { return *server->status; }
    const ServerSettings& settings() const { return *status().settings; }
};

/// What speaks against a contender, weightiest first.
struct Drawbacks {
    bool assigns_gtids = false; ///< MySQL rules out its promotion.
    bool incomplete = false;    ///< It filters, or its applier has failed.
    bool behind = false;        ///< Another has received more.
    bool errant = false;
    bool skips_errors = false;
    std::size_t stranded = 0; ///< Siblings that could not follow it.
    std::uint64_t lost = 0;
    Duration wait{};
    bool mixes_sources = false; ///< Its siblings would get the transactions of its other sources.
    bool unlogged = false;      ///< It could not hand on what a sibling turns out to lack.
    bool held_back = false;     ///< It is delayed or stopped, and so level only until the next write.

    auto operator<=>(const Drawbacks&) const = default;
};

/// The replicas of one source, each judged as its successor.
class Succession {
public:
    Succession(const Server& source, const Graph& graph) : source_(source), graph_(graph) {
        for (const auto* replica : graph.replicas_of(source)) {
            const auto channel = std::ranges::find(replica->channels, source.key, &Channel::source);
            if (replica->contact == replication::Contact::Reader ||
                !traits_of(channel->kind).has_replica_status)
                continue;
            if (unread(*replica))
                ++unchecked_;
            else if (!std::ranges::contains(contenders_, replica, &Contender::server))
                contenders_.push_back(contender_of(*replica, *channel));
        }
        // A source that does not answer is known by its last poll, and by what its replicas have got of it.
        if (source.status)
            written_ = logged_transactions(*source.status);
        for (const auto& contender : contenders_) {
            if (contender.server->channels.size() == 1)
                written_ = written_ | contender.server->lost_by_source;
        }
        if (!is_answering(source))
            pool_what_replicas_hold();
    }

    void add_lines(std::vector<Check>& lines) const {
        std::vector<Check> own_lines;
        std::vector<Drawbacks> drawbacks(contenders_.size());
        for (const auto& [contender, against] : std::views::zip(contenders_, drawbacks)) {
            own_lines.push_back(loss_line(contender, against));
            own_lines.push_back(errant_line(contender, against));
            own_lines.push_back(siblings_line(contender, against));
            against.assigns_gtids = std::ranges::any_of(contender.server->channels, [&](const Channel& each) {
                const auto* source = graph_.source_of(each);
                return assigns_gtids(contender.status(), each.status,
                                     source ? source->status.get() : nullptr);
            });
            if (against.assigns_gtids)
                own_lines.push_back(assigned_gtids_line(contender));
            const auto list_if_unmet = [&](Code code, CheckResult result) {
                const auto listed = own_lines.size();
                apply_rule(rule_named(code), *contender.server, graph_, result, own_lines, Passing::Omitted);
                return own_lines.size() > listed;
            };
            against.incomplete |= list_if_unmet(code::replication_filters, CheckResult::Fail);
            against.skips_errors = list_if_unmet(code::errors_skipped, CheckResult::Warn);
            against.mixes_sources = contender.status().channels.size() > 1 && contenders_.size() > 1;
            const auto& channel = contender.channel->status;
            against.held_back = channel.configured_delay > Duration() ||
                                channel.applier != ThreadState::Running ||
                                channel.receiver == ThreadState::Stopped;
            against.unlogged = !contender.settings().log_bin || !contender.settings().log_replica_updates;
            if (!list_if_unmet(code::log_bin, CheckResult::Fail) && contenders_.size() > 1)
                list_if_unmet(code::log_replica_updates, CheckResult::Warn);
        }
        if (contenders_.empty())
            return;
        const auto best = std::ranges::min_element(drawbacks);
        lines.push_back(candidate_line(contenders_[best - drawbacks.begin()], *best));
        std::ranges::move(own_lines, std::back_inserter(lines));
    }

private:
    Contender contender_of(const Server& replica, const Channel& channel) const {
        const auto& status = *replica.status;
        const bool source_agrees =
            !source_.status || (has_gtids(*source_.status) && share_gtid_kind(*source_.status, status));
        return {.server = &replica,
                .channel = &channel,
                .by_gtid = has_gtids(status) && source_agrees && !channel.status.assigns_gtids &&
                           (!has_gtid_domains(status) || channel.status.auto_position),
                .own = replica.errant,
                .held =
                    (applied_transactions(status) | retrieved_transactions(channel.status)) - replica.errant};
    }

    /// What cannot have come from the source, since a sibling that has read as far in its binlog lacks it.
    GtidSet foreign_to_source(const Contender& contender) const {
        const auto& channel = contender.channel->status;
        if (contender.server->channels.size() > 1 || !channel.source_uuid || channel.received.file.empty())
            return {};
        const auto unexplained =
            contender.held - written_ - channel.retrieved - contender.held.of_server(*channel.source_uuid);
        GtidSet foreign;
        for (const auto& other : contenders_) {
            if (other.by_gtid && other.channel->status.received >= channel.received)
                foreign = foreign | (unexplained - other.held - other.own);
        }
        return foreign;
    }

    bool source_filters_binlog() const {
        return source_.status && !binlog_filters(*source_.status->settings).empty();
    }

    void pool_what_replicas_hold() {
        for (auto& contender : contenders_) {
            if (!contender.status().uuid)
                continue;
            // Its own GTIDs are no fault if they have gone round: it may once have been the source.
            auto own = contender.held.of_server(*contender.status().uuid) - written_;
            for (const auto& other : contenders_) {
                if (&other != &contender && !own.empty())
                    own = own - other.held;
            }
            own = own | foreign_to_source(contender);
            contender.own = contender.own | own;
            contender.held = contender.held - own;
        }
        for (const auto& contender : contenders_) {
            // One with several sources has transactions that were never this one's.
            written_ = written_ | (contender.server->channels.size() == 1
                                       ? contender.held
                                       : retrieved_transactions(contender.channel->status));
        }
    }

    /// Whether `other` has received what `contender` has not, and may never.
    bool is_ahead(const Contender& other, const Contender& contender) const {
        if (other.by_gtid && contender.by_gtid)
            return !contender.held.contains(written_) && !contender.held.contains(other.held & written_);
        const auto& received = contender.channel->status.received;
        return other.channel->status.received > received &&
               (!is_answering(source_) || may_have_more_than(received));
    }

    /// The source's position is unknown while its binlog is stalled.
    bool may_have_more_than(const replication::LogPosition& received) const {
        const auto& end = source_.status->binlog_end;
        return end.file.empty() || end > received;
    }

    Check line_on(const Contender& contender, Code code) const {
        return line_about(*contender.server, code, contender.channel);
    }

    /// Empty if unknown.
    std::optional<std::string> loss_of(const Contender& contender, Drawbacks& against) const {
        if (contender.by_gtid) {
            against.lost = (written_ - contender.held).count();
            return format_count(against.lost, "transaction");
        }
        const auto bytes =
            source_.status ? bytes_after(contender.channel->status.received, *source_.status) : std::nullopt;
        against.lost = bytes.value_or(0);
        return bytes.transform([](std::uint64_t known) { return format_bytes(known) + " of binlog"; });
    }

    bool may_hold_a_part(const Contender& contender) const {
        const auto& channel = contender.channel->status;
        return contender.settings().dialect.lists_partly_retrieved_gtids &&
               may_have_more_than(channel.received) &&
               !contender.status().executed.contains(channel.retrieved);
    }

    Check loss_line(const Contender& contender, Drawbacks& against) const {
        const auto& channel = contender.channel->status;
        const auto& name = contender.server->name;
        const auto loss = loss_of(contender, against);
        const auto ahead = std::ranges::find_if(
            contenders_, [&](const Contender& other) { return is_ahead(other, contender); });
        against.behind = ahead != contenders_.end();
        against.incomplete = channel.applier == ThreadState::Error;

        auto line = line_on(contender, code::failover_loss);
        line.wanted = "nothing";
        line.why =
            "What a replica has not received is gone with its source. What it has received is kept only "
            "if it is applied before the promotion.";
        const bool loses = against.lost > 0 || against.behind || source_filters_binlog();
        const bool certain = is_answering(source_) && loss && !may_hold_a_part(contender);
        line.result = loses ? CheckResult::Warn : certain ? CheckResult::Pass : CheckResult::Unknown;
        line.found = against.lost > 0 ? (certain ? "" : "at least ") + *loss
                     : against.behind ? "what " + ahead->server->name + " has received beyond it"
                     : loses          ? "what " + source_.name + " filters out of its binlog"
                     : certain        ? "nothing"
                                      : "nothing that is known";
        line.summary = fmt::format("Promoting {} now would lose {}", name, line.found);
        line.summary += !is_answering(source_) ? fmt::format(", but {} cannot be asked.", source_.name)
                        : !loss
                            ? fmt::format(", but it cannot be compared with the binlog of {}.", source_.name)
                            : ".";
        if (against.lost > 0 && contender.by_gtid && !has_gtid_domains(contender.status()))
            line.why += fmt::format(" It lacks {}.", (written_ - contender.held).text());

        RepairSteps repair;
        if (loses && is_answering(source_) && channel.receiver == ThreadState::Stopped)
            repair = {step::StartReplica{channel.name, Threads::Receiver}};
        const auto backlog = retrieved_transactions(channel) - applied_transactions(contender.status());
        // A replica that keeps up always has a transaction or two in hand.
        if (contender.channel->health != replication::Health::InSync ||
            channel.configured_delay > Duration()) {
            if (contender.by_gtid ? !backlog.empty() : channel.applied < channel.received) {
                against.wait = channel.applier == ThreadState::Running
                                   ? replication::lag_beyond(contender.channel->lag, Duration()) +
                                         channel.configured_delay + Duration(1)
                                   : Duration::max();
                line.result = against.incomplete ? CheckResult::Fail : CheckResult::Warn;
                const auto waiting =
                    contender.by_gtid ? format_count(backlog.count(), "transaction") : "events";
                if (!loses)
                    line.found =
                        waiting + (against.incomplete ? " behind a failed applier" : " to apply first");
                line.summary += fmt::format(" It has yet to apply {} from its relay log{}.", waiting,
                                            against.incomplete ? ", and its applier has failed" : "");
                if (channel.configured_delay > Duration())
                    line.summary += fmt::format(" Its delay holds that back for up to {}.",
                                                format_duration(channel.configured_delay));
                if (channel.applier == ThreadState::Stopped)
                    repair += {step::StartReplica{channel.name, Threads::Applier}};
                if (!against.incomplete)
                    repair += {step::WaitForPosition{channel.name, channel.received}};
            }
        }
        return with_repair(std::move(line), std::move(repair));
    }

    Check errant_line(const Contender& contender, Drawbacks& against) const {
        const auto& server = *contender.server;
        auto line = line_on(contender, fact::ErrantTransactions::code);
        line.wanted = "none";
        line.why =
            "After its promotion the other replicas would fetch and apply them, or stop if they are purged.";
        against.errant = !contender.own.empty() || !server.mariadb_errant.empty();
        // With no source and no sibling to compare with, its own GTIDs may be old and in order.
        const bool compared = source_.status || contenders_.size() > 1;
        const bool unseen =
            has_gtid_domains(contender.status())
                ? !source_.status && std::ranges::contains(contender.status().mariadb_state.gtids(),
                                                           server.server_id, &gtid::MariadbGtid::server_id)
                : !contender.by_gtid || (against.errant && !compared);
        // A write that is not logged gets no GTID.
        const bool unlogged = !contender.settings().log_bin && !against.errant;
        // In a ring, what has yet to go round cannot be told from what never will.
        const bool may_go_round = graph_.in_ring(server) && server.errant.empty();
        if (unseen || unlogged || may_go_round) {
            line.found = "unknown";
            line.summary =
                fmt::format("Whether {} has errant transactions cannot be told {}.", server.name,
                            may_go_round                                       ? "in a ring"
                            : unlogged                                         ? "without a binlog"
                            : has_gtids(contender.status()) && !source_.status ? "without its source"
                                                                               : "without GTIDs");
            return line;
        }
        line.result = against.errant ? CheckResult::Fail : CheckResult::Pass;
        line.found = !against.errant         ? "none"
                     : contender.own.empty() ? server.mariadb_errant.front().text()
                                             : contender.own.text();
        line.summary =
            fmt::format("{} has {}.", server.name,
                        !against.errant         ? "no errant transactions"
                        : contender.own.empty() ? "errant transactions"
                                                : format_count(contender.own.count(), "errant transaction"));
        if (const auto commits = replication::commit_empty_transactions(contender.own); !commits.empty())
            line.repair.steps =
                remark(is_answering(source_) && !graph_.in_ring(server)
                           ? "On the topmost source. This makes the GTID sets equal, not the data."
                           : "On each other replica. This makes the GTID sets equal, not the data.") +
                commits;
        return line;
    }

    /// Why `sibling` could not replicate from `contender`; empty if it could.
    std::string_view obstacle_for(const Contender& sibling, const Contender& contender) const {
        const auto series = [](const Contender& one) { return one.settings().dialect.version / 100; };
        if (!contender.settings().log_bin)
            return "there is no binlog to read";
        if (!share_gtid_kind(sibling.status(), contender.status()))
            return "MySQL and MariaDB do not share GTIDs";
        if (!has_gtids(contender.status()) || !sibling.channel->status.auto_position)
            return "it does not position by GTID";
        if (series(sibling) < series(contender))
            return "it runs an older series";
        if (is_ahead(sibling, contender))
            return "it has received more";
        // Repointing a replica discards its relay log, so that is applied first.
        if (!contender.settings().log_replica_updates && is_ahead(contender, sibling))
            return "what it lacks was not logged";
        // A sibling asks for all that it lacks, whichever source that came from.
        const auto& purged = contender.status().purged;
        if (!sibling.held.contains(contender.server->channels.size() > 1
                                       ? purged - sibling.own
                                       : purged & (written_ | contender.own)))
            return "what it lacks is purged";
        return {};
    }

    Check siblings_line(const Contender& contender, Drawbacks& against) const {
        std::vector<std::string> reasons;
        for (const auto& sibling : contenders_) {
            const auto obstacle = &sibling == &contender ? "" : obstacle_for(sibling, contender);
            if (!obstacle.empty() && ++against.stranded <= max_siblings_named)
                reasons.push_back(fmt::format("{} ({})", sibling.server->name, obstacle));
        }
        if (against.stranded > reasons.size())
            reasons.push_back(fmt::format("{} more", against.stranded - reasons.size()));
        const auto siblings = contenders_.size() - 1;
        const auto& name = contender.server->name;
        auto line = line_on(contender, code::failover_siblings);
        line.result = !reasons.empty() ? CheckResult::Fail
                      : unchecked_ > 0 ? CheckResult::Unknown
                                       : CheckResult::Pass;
        line.found = fmt::format("{} of {} could follow", siblings - against.stranded, siblings + unchecked_);
        line.wanted = "all";
        line.why =
            "A replica that cannot follow the new source has to be repositioned by hand, or copied anew.";
        if (!reasons.empty())
            line.summary = fmt::format("{} could not be followed by {}.", name, fmt::join(reasons, ", "));
        else if (unchecked_ > 0)
            line.summary = fmt::format("Whether {} could follow {} cannot be told.",
                                       format_count(unchecked_, "unchecked sibling"), name);
        else if (siblings == 0)
            line.summary = fmt::format("{} has no sibling that would have to follow it.", name);
        else
            line.summary = fmt::format("Every sibling could follow {}.", name);
        return line;
    }

    Check assigned_gtids_line(const Contender& contender) const {
        auto line = line_on(contender, code::assigned_gtids);
        line.result = CheckResult::Fail;
        line.found = "ASSIGN_GTIDS_TO_ANONYMOUS_TRANSACTIONS";
        line.wanted = "OFF";
        line.summary =
            fmt::format("{} gives GTIDs of its own to what it replicates, so it cannot be promoted.",
                        contender.server->name);
        line.why = "No other server knows those GTIDs, so none could tell where to go on from.";
        return line;
    }

    Check no_candidate_line() const {
        auto line = line_about(source_, code::failover_candidate);
        line.result = unchecked_ > 0 ? CheckResult::Unknown : CheckResult::Fail;
        line.found = "none";
        line.wanted = "a replica that lacks nothing";
        line.summary = fmt::format("No replica {}could replace {}.",
                                   unchecked_ > 0 ? "that was checked " : "", source_.name);
        line.why = "A replica that assigns GTIDs to anonymous transactions cannot be promoted.";
        return line;
    }

    Check candidate_line(const Contender& best, const Drawbacks& against) const {
        if (against.assigns_gtids)
            return no_candidate_line();
        std::vector<std::string_view> faults;
        for (const auto& [applies, fault] :
             {std::pair(against.incomplete, "its data is incomplete"),
              std::pair(against.behind || against.lost > 0 || source_filters_binlog(),
                        "it would lose transactions"),
              std::pair(against.errant, "it may have errant transactions"),
              std::pair(against.skips_errors, "it skips errors"),
              std::pair(!best.settings().log_bin, "it has no binlog"),
              std::pair(against.mixes_sources, "its siblings would also get what its other sources wrote"),
              std::pair(against.stranded > 0, "not every sibling could follow it"),
              std::pair(against.wait > Duration(), "it has yet to apply its relay log")}) {
            if (applies)
                faults.emplace_back(fault);
        }
        auto line = line_on(best, code::failover_candidate);
        const bool loss_unknown = is_answering(source_) && !best.by_gtid &&
                                  !bytes_after(best.channel->status.received, *source_.status);
        line.result = !faults.empty()                  ? CheckResult::Warn
                      : unchecked_ > 0 || loss_unknown ? CheckResult::Unknown
                                                       : CheckResult::Pass;
        if (loss_unknown)
            faults.emplace_back("what it would lose cannot be told");
        if (unchecked_ > 0)
            faults.emplace_back("not every replica could be checked");
        line.found = best.server->name;
        line.wanted = "a replica that lacks nothing";
        line.summary =
            fmt::format("{} is the best candidate to replace {}{}{}.", best.server->name, source_.name,
                        faults.empty() ? "" : ", though ", fmt::join(faults, " and "));
        line.why = "Replicas are ranked by complete data, then by having received the most, having no errant "
                   "transactions, the siblings that could follow, and the time to apply the relay log.";
        return line;
    }

    const Server& source_;
    const Graph& graph_;
    std::vector<Contender> contenders_;
    std::size_t unchecked_ = 0; ///< Replicas that cannot be read.
    GtidSet written_;           ///< What the source is known to have committed.
};

} // namespace

Checklist failover_checklist(const Snapshot& snapshot) {
    const Graph graph(snapshot.servers);
    Checklist checklist;
    auto& lines = checklist.lines;
    for (const auto& server : snapshot.servers) {
        if (server.alias_of || server.contact == replication::Contact::Reader)
            continue;
        Succession(server, graph).add_lines(lines);
        if (auto line = unread(server).or_else([&] { return replicas_unknown(server, graph); })) {
            lines.push_back(std::move(*line));
        } else if (server.group || (server.channels.empty() &&
                                    std::ranges::all_of(graph.replicas_of(server), [](const Server* replica) {
                                        return replica->contact == replication::Contact::Reader;
                                    }))) {
            auto& alone = lines.emplace_back(line_about(server, code::failover_candidate));
            alone.result = server.group ? CheckResult::Pass : CheckResult::Fail;
            alone.found = server.group ? "a group" : "no replica";
            alone.wanted = "a replica that lacks nothing";
            alone.summary = server.name + (server.group ? " is in a group, which elects its own primary."
                                                        : " has no replica that could replace it.");
            alone.why = "Without a second copy, its loss means a restore from backup.";
        }
    }
    return checklist;
}

} // namespace relaylens::readiness
