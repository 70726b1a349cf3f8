#include "models/findings/causes/cause_rules.h"

#include "models/findings/causes/binlog_causes.h"
#include "models/lag/commit_stamps.h"
#include "models/topology/progress.h"
#include "models/topology/variables.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

/// A little under the usual time between polls, so that two polls show it.
constexpr Duration min_standing = 900ms;
constexpr unsigned telling_blocked_streak = 3;
constexpr Duration telling_underfeeding = 3s;
/// A logical clock says little over fewer transactions.
constexpr std::size_t telling_sample = 20;
constexpr unsigned max_workers_advised = 16;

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
            diagnosis.blind_spots = evidence_.applier->blind_spots;
        diagnosis.blind_spots.append_range(evidence_.blind_spots);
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
            return head_ ? std::optional(blame<reason::LargeTransaction>(*head_, true)) : std::nullopt;
        return diagnosis_of(reason::SlowTransfer{evidence_.source.name, evidence_.underfed});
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
        reason::Locked locked{wait.kind, wait.table, wait.holders, wait.between};
        std::vector<std::string> tables;
        if (!wait.table.empty()) {
            tables = {wait.table};
        } else if (head_) {
            for (const auto& work : head_->tables) {
                if (!wait.seeks_row || work.sought_rows > 0 || work.rows == 0)
                    tables.push_back(work.name());
            }
            if (tables.size() == 1 && wait.kind == "row lock" && !head_->read_in_part)
                locked.table = tables.front();
        }
        if (head_)
            locked.waiting = sketch_of(*head_);
        auto diagnosis = diagnosis_of(std::move(locked),
                                      wait.transaction.empty() ? oldest_transaction() : wait.transaction,
                                      std::move(tables));
        diagnosis.repair = {{}, evidence_.replica.status, aim::EndLock()};
        for (const auto& holder : wait.holders) {
            if (holder.connection != no_connection && !holder.system)
                diagnosis.repair.steps.emplace_back(step::Kill{holder.connection, holder.transaction_start});
        }
        return diagnosis;
    }

    std::optional<Diagnosis> slow_transaction() const {
        const Workload workload(*head_);
        const auto progress = head_->ddl ? 0 : evidence_.applier->rows_changed;
        Diagnosis diagnosis;
        if (head_->ddl && workload.rows == 0)
            diagnosis = blame<reason::SlowDdl>(*head_);
        else if (const auto* table = workload.slowest_keyless())
            diagnosis = blame_missing_key({head_, 1}, *table);
        else if (!workload.may_hide_keyless() && (is_large(*head_) || progress >= many_rows))
            diagnosis = blame<reason::LargeTransaction>(*head_);
        else
            return std::nullopt;
        diagnosis.standing = {evidence_.standing, progress};
        return diagnosis;
    }

    /// The applier is moving, and still losing ground.
    std::optional<Diagnosis> overload() const {
        const Workload workload(sample_);
        if (const auto* table = workload.slowest_keyless())
            return blame_missing_key(sample_, *table);
        if (workload.may_hide_keyless())
            return std::nullopt;
        if (evidence_.previous == Cause::LargeTransaction && is_large(sample_.front()))
            return blame<reason::LargeTransaction>(sample_.front());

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
        auto diagnosis = diagnosis_of(
            reason::TooFewWorkers{evidence_.source.name, workers, max_workers_advised, gain, sample_.size()},
            typical_of(sample_).id, workload.table_names());
        if (!traits_of(channel_.kind).has_replica_status)
            return diagnosis;
        RepairSteps change;
        for (const auto& [variable, value] : parallel_applier_settings(settings_, max_workers_advised))
            change.emplace_back(step::SetVariable{variable, value});
        // With its receiver stopped as well, MariaDB would drop the backlog in its relay log.
        const auto& status = evidence_.replica.status;
        diagnosis.repair = {
            while_stopped(status->channels, Threads::Applier, change, FailedThreads::Restarted), status,
            aim::AddWorkers()};
        return diagnosis;
    }

    Diagnosis undecided() const {
        if (evidence_.underfed > 0s)
            return diagnosis_of(reason::AwaitsTransactions());
        const bool stands = evidence_.standing >= min_standing;
        if (head_ && stands)
            return blame<reason::Undecided>(*head_);
        return {.reason = evidence_.trend == LagTrend::Shrinking ? Reason(reason::CatchingUp())
                                                                 : reason::Undecided(),
                .transaction = stands            ? oldest_transaction()
                               : sample_.empty() ? ""
                                                 : typical_of(sample_).id,
                .tables = Workload(sample_).table_names()};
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
