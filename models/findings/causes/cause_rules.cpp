#include "models/findings/causes/cause_rules.h"

#include "models/base/text.h"
#include "models/dialect/repair/repair_sql.h"
#include "models/findings/causes/cause_wording.h"
#include "models/lag/commit_stamps.h"
#include "models/topology/progress.h"
#include "models/topology/variables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view applying_now = "It is applying";
/// A little under the usual time between polls, so that two polls show it.
constexpr Duration min_standing = 900ms;
constexpr unsigned telling_blocked_streak = 3;
constexpr Duration telling_underfeeding = 3s;
/// A logical clock says little over fewer transactions.
constexpr std::size_t telling_sample = 20;
constexpr unsigned max_workers_advised = 16;

std::string describe_holder(const LockHolder& holder) {
    if (holder.connection == no_connection)
        return "A prepared XA transaction holds it. XA RECOVER lists those.";
    auto text = fmt::format("Connection {} ({})", holder.connection, holder.account);
    if (holder.in_transaction)
        text += fmt::format(", in a transaction for {},", format_duration(*holder.in_transaction));
    const auto time = format_duration(holder.in_state);
    return holder.statement.empty()
               ? fmt::format("{} has been idle for {}.", text, time)
               : fmt::format("{} has for {} been running: {}", text, time, holder.statement);
}

class Judge {
public:
    explicit Judge(const Evidence& evidence)
        : evidence_(evidence), channel_(evidence.channel), settings_(*evidence.replica.status->settings) {
        if (evidence.backlog)
            sample_ = evidence.backlog->transactions;
        if (evidence.backlog_is_current && !sample_.empty() && is_oldest_missing(sample_.front()))
            head_ = &sample_.front();
    }

    Diagnosis verdict() const {
        auto diagnosis = find_cause().or_else([this] { return std::optional(undecided()); }).value();
        if (evidence_.applier)
            diagnosis.evidence.append_range(evidence_.applier->notes);
        diagnosis.evidence.append_range(evidence_.notes);
        return diagnosis;
    }

private:
    /// The sample starts at the applier's position, which may be that of a former source, or trail its
    /// workers.
    bool is_oldest_missing(const LoggedTransaction& first) const {
        if (!channel_.oldest_missing.empty())
            return first.id == channel_.oldest_missing;
        return settings_.applier_workers == 0 || stamps_commits(*evidence_.replica.status) ||
               has_gtids(*evidence_.replica.status);
    }

    std::optional<Diagnosis> find_cause() const {
        if (evidence_.underfed > 0s)
            return slow_transfer();
        if (!evidence_.applier)
            return std::nullopt;
        if (const auto* wait = holding_wait())
            return is_lasting_wait() ? std::optional(lock_wait(*wait)) : std::nullopt;
        // Behind a lock that we cannot see, any transaction would look slow.
        if (!evidence_.applier->sees_locks)
            return std::nullopt;
        const bool stands = evidence_.standing >= suspicious_standing(channel_);
        if (head_ && evidence_.applier_is_current) {
            // In a series of slow transactions, the next need not prove itself anew.
            if (auto found = slow_transaction(); found && (stands || found->cause == evidence_.previous))
                return found;
        }
        return stands || sample_.empty() || evidence_.trend != LagTrend::Growing ? std::nullopt : overload();
    }

    std::optional<Diagnosis> slow_transfer() const {
        // A link that has only just gone silent is for diagnose_from_polls to name, once that lasts.
        const bool flows = channel_.starved_for < 1s;
        const bool lasts = evidence_.underfed >= telling_underfeeding;
        if (evidence_.previous != Cause::Network && !(flows && lasts && !sample_.empty()))
            return std::nullopt;
        if (!sample_.empty() && is_large(sample_.front()))
            return head_ ? std::optional(blame_size("It is receiving", *head_)) : std::nullopt;
        return Diagnosis{
            .cause = Cause::Network,
            .summary = fmt::format("Transactions arrive from {} more slowly than they are written.",
                                   evidence_.source.name),
            .evidence = {
                fmt::format("For {} its applier has been waiting for its receiver, and that for the source.",
                            format_duration(evidence_.underfed))}};
    }

    /// A worker that is blocked further on is not what holds the oldest transaction back.
    const LockWait* holding_wait() const {
        const auto& waits = evidence_.applier->waits;
        if (!evidence_.applier_is_current)
            return evidence_.blocked_streak > 1 && !waits.empty() ? &waits.front() : nullptr;
        const auto oldest = oldest_transaction();
        const auto found = std::ranges::find_if(waits, [&](const LockWait& wait) {
            return wait.transaction.empty() || oldest.empty() || wait.transaction == oldest;
        });
        return found == waits.end() ? nullptr : &*found;
    }

    bool is_lasting_wait() const {
        return evidence_.blocked_streak >= telling_blocked_streak ||
               (evidence_.applier_is_current && evidence_.standing >= min_standing);
    }

    std::string oldest_transaction() const { return head_ ? head_->id : channel_.oldest_missing; }

    Diagnosis lock_wait(const LockWait& wait) const {
        Diagnosis diagnosis{.cause = Cause::LockWait,
                            .transaction =
                                wait.transaction.empty() ? oldest_transaction() : wait.transaction};
        auto place = wait.table;
        if (!wait.table.empty()) {
            diagnosis.tables = {wait.table};
        } else if (head_) {
            for (const auto& work : head_->tables) {
                if (!wait.seeks_row || work.sought_rows > 0 || work.rows == 0)
                    diagnosis.tables.push_back(work.name());
            }
            if (diagnosis.tables.size() == 1 && wait.kind == "row lock" && !head_->read_in_part)
                place = diagnosis.tables.front();
        }
        std::vector<std::uint64_t> connections;
        for (const auto& holder : wait.holders) {
            diagnosis.evidence.push_back(describe_holder(holder));
            if (holder.connection == no_connection)
                continue;
            connections.push_back(holder.connection);
            if (!holder.system)
                diagnosis.repair_sql +=
                    (diagnosis.repair_sql.empty() ? "" : "\n") + kill_sql(*evidence_.replica.status, holder);
        }
        diagnosis.summary =
            fmt::format("Its applier waits for a {}{}{}.", wait.kind, place.empty() ? "" : " on " + place,
                        connections.empty()
                            ? ""
                            : fmt::format(", held up by connection{} {}", connections.size() > 1 ? "s" : "",
                                          fmt::join(connections, ", ")));
        if (!wait.between.empty())
            diagnosis.evidence.push_back(
                fmt::format("In between, and waiting too: connection {}.", fmt::join(wait.between, ", ")));
        if (head_)
            diagnosis.evidence.push_back(fmt::format("What waits is {}.", describe(*head_)));
        return diagnosis;
    }

    std::optional<Diagnosis> slow_transaction() const {
        const Workload workload(*head_);
        const auto progress = head_->ddl ? 0 : evidence_.applier->rows_changed;
        Diagnosis diagnosis;
        if (head_->ddl && workload.rows == 0)
            diagnosis = blame_ddl(applying_now, *head_);
        else if (const auto* table = workload.slowest_keyless())
            diagnosis = blame_missing_key(applying_now, {head_, 1}, *table);
        else if (!workload.may_hide_keyless() && (is_large(*head_) || progress >= many_rows))
            diagnosis = blame_size(applying_now, *head_);
        else
            return std::nullopt;
        diagnosis.evidence.push_back(fmt::format(
            "It has been at this transaction for at least {}, and waits for no lock{}.",
            format_duration(evidence_.standing),
            progress > 0 ? fmt::format("; {} changed so far", format_count(progress, "row")) : ""));
        return diagnosis;
    }

    /// The applier is moving, and still losing ground.
    std::optional<Diagnosis> overload() const {
        const Workload workload(sample_);
        if (const auto* table = workload.slowest_keyless())
            return blame_missing_key(applying_now, sample_, *table);
        if (workload.may_hide_keyless())
            return std::nullopt;
        if (evidence_.previous == Cause::LargeTransaction && is_large(sample_.front()))
            return blame_size(applying_now, sample_.front());

        const auto workers = working_threads(workload);
        const auto& clock = evidence_.backlog->clock;
        const auto gain = clock.speed_up(max_workers_advised) / clock.speed_up(workers);
        const bool telling = sample_.size() >= telling_sample;
        const bool wants_workers = telling && gain >= (evidence_.previous == Cause::LowParallelism ? 1.3 : 2);
        // One burst has samples on either side of any threshold.
        if (wants_workers && workers == 1 && evidence_.previous != Cause::WriteBurst)
            return too_few_workers(workload, workers, gain);

        const auto usual = evidence_.usual_rate ? evidence_.usual_rate : evidence_.earlier_rate;
        if (usual && is_burst(evidence_.write_rate, *usual))
            return blame_burst(evidence_.source.name, sample_, evidence_.write_rate, *usual);
        // Only polls from before the lag can show that this is the usual load.
        if (wants_workers && evidence_.usual_rate && evidence_.previous != Cause::WriteBurst)
            return too_few_workers(workload, workers, gain);
        return std::nullopt;
    }

    unsigned working_threads(const Workload& workload) const {
        const bool one_schema = std::ranges::all_of(workload.tables, [&](const TableWork& work) {
            return work.schema == workload.tables.front().schema;
        });
        // The setting is read less often, and takes effect only when the applier starts.
        const auto listed = static_cast<unsigned>(channel_.status.workers.size());
        const bool splits_by_schema = value_of(settings_, "replica_parallel_type") == "DATABASE";
        return splits_by_schema && one_schema ? 1
               : listed > 0                   ? listed
                                              : std::max(settings_.applier_workers, 1U);
    }

    Diagnosis too_few_workers(const Workload& workload, unsigned workers, double gain) const {
        return {.cause = Cause::LowParallelism,
                .summary = fmt::format("It applies with {} what {} committed side by side.",
                                       format_count(workers, "thread"), evidence_.source.name),
                .evidence = {fmt::format(
                    "By the logical clock of {}, {} workers could be up to {:.1f} times as fast.",
                    format_count(sample_.size(), "transaction"), max_workers_advised, gain)},
                .transaction = typical_of(sample_).id,
                .tables = workload.table_names(),
                .repair_sql = more_workers_sql()};
    }

    std::string more_workers_sql() const {
        if (!traits_of(channel_.kind).has_replica_status)
            return "";
        std::string sql;
        for (const auto& [variable, value] : parallel_applier_settings(settings_, max_workers_advised))
            sql += fmt::format("{}SET GLOBAL {} = {};", sql.empty() ? "" : "\n", variable, value);
        // With its receiver stopped as well, MariaDB would drop the backlog in its relay log.
        return while_paused_sql(*evidence_.replica.status, Paused::Appliers, sql);
    }

    Diagnosis undecided() const {
        constexpr auto open = "The evidence does not say why";
        if (evidence_.underfed > 0s)
            return {.summary = fmt::format("{}: it waits for transactions to arrive.", open)};
        if (head_ && evidence_.standing >= min_standing)
            return blame_nothing(fmt::format("{}: it is applying {}.", open, describe(*head_)), *head_);
        const Workload workload(sample_);
        const auto tables = describe_tables(workload);
        return {.summary = evidence_.trend == LagTrend::Shrinking
                               ? "It is catching up, and nothing holds it back now."
                           : tables.empty() ? fmt::format("{}.", open)
                                            : fmt::format("{}: it is applying changes to {}.", open, tables),
                .transaction = evidence_.standing >= min_standing ? oldest_transaction()
                               : sample_.empty()                  ? ""
                                                                  : typical_of(sample_).id,
                .tables = workload.table_names()};
    }

    const Evidence& evidence_;
    const Channel& channel_;
    const ServerSettings& settings_;
    std::span<const LoggedTransaction> sample_;
    const LoggedTransaction* head_ = nullptr;
};

} // namespace

Duration suspicious_standing(const Channel& channel) {
    return std::clamp<Duration>(own_lag(channel) / 4, min_standing, 3s);
}

Diagnosis diagnose(const Evidence& evidence) {
    if (auto found = diagnose_from_polls(evidence))
        return std::move(*found);
    return Judge(evidence).verdict();
}

} // namespace relaylens::replication
