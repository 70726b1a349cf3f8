#include "models/findings/causes/lag_case.h"

#include "models/base/diagnostic_log.h"
#include "models/lag/commit_stamps.h"
#include "models/topology/wording.h"

#include <algorithm>
#include <array>
#include <utility>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

/// After this long without a cause, that is said, and after this long, none is waited for.
constexpr Duration time_to_look = 1800ms;
constexpr Duration time_to_decide = 5s;
/// For how long a cause outlives its evidence, so that one look that finds nothing does not make it flap.
constexpr Duration grace = 2500ms;
/// A little under the usual time between polls, so as not to miss every other one.
constexpr Duration min_rest = 800ms;
/// A server that is slow to answer gets this many times as long to itself.
constexpr int rest_per_effort = 5;

std::string head_of(const Channel& channel) {
    if (!channel.oldest_missing.empty())
        return channel.oldest_missing;
    if (const auto* busy = oldest_busy_worker(channel.status))
        return std::to_string(busy->immediate_commit->time_since_epoch().count());
    return channel.status.applied.text();
}

void log_inputs(const Evidence& facts, const Diagnosis& diagnosis) {
    const auto state = [](const void* seen, bool is_current) {
        return !seen ? "none" : is_current ? "current" : "older";
    };
    const auto* applier = facts.applier;
    const Workload sample(facts.backlog ? std::span(facts.backlog->transactions)
                                        : std::span<const LoggedTransaction>());
    diagnostic(
        "cause {}: {} at {}; own lag {:.3f} s, {}; standing {:.3f} s; underfed {:.3f} s; source logs {:.0f} "
        "B/s, usually {:.0f}; look at the applier: {}, {} lock waits, {} in a row; sample of the backlog: "
        "{}, {} "
        "transactions, {} rows; {} blind spots",
        channel_name(facts.replica, facts.channel), diagnosis.cause ? name_of(*diagnosis.cause) : "undecided",
        diagnosis.transaction.empty() ? "no transaction" : diagnosis.transaction,
        to_seconds(own_lag(facts.channel)),
        std::array{"no trend", "growing", "shrinking"}.at(std::to_underlying(facts.trend)),
        to_seconds(facts.standing), to_seconds(facts.underfed), facts.write_rate,
        facts.usual_rate.value_or(facts.earlier_rate.value_or(0)), state(applier, facts.applier_is_current),
        applier ? applier->waits.size() : 0, facts.blocked_streak,
        state(facts.backlog, facts.backlog_is_current),
        facts.backlog ? facts.backlog->transactions.size() : 0, sample.rows, diagnosis.blind_spots.size());
}

} // namespace

void LagCase::follow(const Channel& channel, Instant polled) {
    if (polled == std::exchange(last_poll_, polled))
        return;
    // A receiver that waits for the network is now and then caught writing what has arrived.
    if (is_underfed(channel)) {
        underfed_since_ = underfed_since_.value_or(polled);
        fed_polls_ = 0;
    } else if (++fed_polls_ > 1) {
        underfed_since_.reset();
    }
    const bool moved = std::exchange(head_, head_of(channel)) != head_;
    if (moved && stood_) {
        // The sample was of the transaction that has now ended.
        backlog_.reset();
        backlog_read_.reset();
    }
    // The time that a transaction spends on its way, or before a stopped applier, is not spent applying it.
    if (moved || underfed_since_ || channel.status.applier != ThreadState::Running)
        head_since_ = polled;
    stood_ = polled - head_since_ >= suspicious_standing(channel);
    if (underfed_since_ || shown_from_polls_ || stood_) {
        write_rate_ = 0;
        trend_ = LagTrend::Unknown;
        lowest_ = Duration::max();
        highest_ = {};
    } else if (moved) {
        follow_trend(channel.hop_lag);
        if (channel.bytes_behind && channel.hop_lag.value > 0s)
            write_rate_ = std::max(write_rate_, static_cast<double>(*channel.bytes_behind) /
                                                    to_seconds(*channel.hop_lag.value));
    }
}

void LagCase::follow_trend(const Lag& lag) {
    if (!lag.at_least || !lag.at_most)
        return;
    const auto least = *std::max(lag.at_least, lag.likely_at_least);
    // Only a change beyond the bounds of both readings counts, and it takes more to turn than to begin.
    const auto swing = trend_ == LagTrend::Unknown ? 750ms : std::clamp<Duration>(least / 4, 2s, 15s);
    const bool grew = trend_ != LagTrend::Growing && least - swing >= lowest_;
    const bool shrank = trend_ != LagTrend::Shrinking && *lag.at_most + swing <= highest_;
    if (grew || shrank) {
        trend_ = grew ? LagTrend::Growing : LagTrend::Shrinking;
        lowest_ = *lag.at_most;
        highest_ = least;
    }
    lowest_ = std::min(lowest_, *lag.at_most);
    highest_ = std::max(highest_, least);
}

std::shared_ptr<const Diagnosis> LagCase::update(Evidence facts, Instant now) {
    follow(facts.channel, facts.replica.status->sent);
    facts.standing = std::min(last_poll_ - head_since_, own_lag(facts.channel));
    facts.underfed = underfed_since_ ? last_poll_ - *underfed_since_ + 1us : 0s;
    facts.trend = trend_;
    facts.write_rate = write_rate_;
    facts.usual_rate = usual_rate_;
    facts.earlier_rate = earlier_rate_;
    facts.previous = shown_ ? shown_->cause : std::nullopt;
    facts.applier = applier_ ? &*applier_ : nullptr;
    facts.applier_is_current = applier_head_ == head_;
    facts.blocked_streak = blocked_streak_;
    facts.backlog = backlog_ ? &*backlog_ : nullptr;
    facts.backlog_is_current = backlog_head_ == head_;
    facts.blind_spots = binlog_blind_spots_;

    auto diagnosis = diagnose(facts);
    if (diagnostics_enabled())
        log_inputs(facts, diagnosis);
    if (!diagnosis.cause && keeps_cause(now))
        return shown_;
    doubted_since_.reset();
    shown_from_polls_ = diagnose_from_polls(facts).has_value();
    if (shown_from_polls_) {
        // Whatever was seen before, it will be out of date by the time this is over.
        applier_.reset();
        backlog_.reset();
        backlog_head_.clear();
    }
    if (!diagnosis.cause)
        diagnosis.earlier = last_with_cause_;
    if (!diagnosis.cause && is_pending(now) && now - opened_ < time_to_look)
        return nullptr;
    // Any transaction of a flood stands for it as well as the next.
    if ((diagnosis.cause == Cause::WriteBurst || diagnosis.cause == Cause::LowParallelism) &&
        diagnosis.cause == facts.previous && diagnosis.tables == shown_->tables)
        diagnosis.transaction = shown_->transaction;
    shown_head_ = head_;
    shown_ = std::make_shared<const Diagnosis>(std::move(diagnosis));
    if (shown_->cause)
        last_with_cause_ = shown_;
    return shown_;
}

bool LagCase::keeps_cause(Instant now) {
    if (!shown_ || !shown_->cause || shown_from_polls_ || trend_ == LagTrend::Shrinking)
        return false;
    if (shown_head_ != head_) {
        // A slow transaction may be followed by its like, which only a new sample can show.
        const bool sampled_since = backlog_head_ != shown_head_;
        const bool of_one_transaction =
            shown_->cause == Cause::LargeTransaction || shown_->cause == Cause::Ddl;
        if ((shown_->cause == Cause::LockWait && blocked_streak_ < 2) ||
            (of_one_transaction && sampled_since))
            return false;
    }
    doubted_since_ = doubted_since_.value_or(now);
    return now - *doubted_since_ < grace;
}

bool LagCase::is_pending(Instant now) const {
    return !last_with_cause_ && now - opened_ < time_to_decide && trend_ != LagTrend::Shrinking;
}

std::optional<EvidenceRequest> LagCase::next_request(const Server& replica, const Channel& channel,
                                                     Instant now) const {
    if (shown_from_polls_ || now < rests_until_ || own_lag(channel) <= 0s)
        return std::nullopt;
    // The longer an incident lasts, the less often it is disturbed, unless something has just changed.
    const auto usual_rest = std::clamp<Duration>((now - opened_) / 10, min_rest, 5s);
    const bool stands_anew = last_poll_ > head_since_ && backlog_head_ != head_;
    const bool changed = stands_anew || doubted_since_;
    const auto is_due = [&](const std::optional<Instant>& last, Duration rest) {
        return !last || now - *last >= (changed ? min_rest : rest);
    };
    const bool has_head = backlog_head_ == head_ && backlog_ && !backlog_->transactions.empty();
    const EvidenceRequest request{.channel = {replica.key, channel.status.name},
                                  .source = *channel.source,
                                  .replica = replica.status,
                                  .status = channel.status,
                                  .head = head_,
                                  .reads_locks = !underfed_since_ && is_due(applier_seen_, usual_rest),
                                  .reads_binlog = !has_head && is_due(backlog_read_, 3 * usual_rest),
                                  .reads_file_start = !usual_rate_ && !earlier_rate_};
    return request.reads_locks || request.reads_binlog ? std::optional(request) : std::nullopt;
}

void LagCase::learn(GatheredEvidence result, Instant now) {
    const auto asked = std::min(now - result.took, last_poll_);
    rests_until_ = asked + std::min<Duration>(result.took * rest_per_effort, 30s);
    if (result.applier) {
        if (result.applier->waits.empty())
            blocked_streak_ = 0;
        else if (applier_head_ != result.head || blocked_streak_ == 0)
            ++blocked_streak_;
        applier_ = std::move(result.applier);
        applier_head_ = result.head;
        applier_seen_ = asked;
    }
    if (result.backlog) {
        if (backlog_ && Workload(backlog_->transactions).table_names() !=
                            Workload(result.backlog->transactions).table_names())
            write_rate_ = 0;
        write_rate_ = std::max(write_rate_, min_write_rate(result.backlog->transactions));
        earlier_rate_ = earlier_rate_ ? earlier_rate_ : result.backlog->earlier_rate;
        backlog_ = std::move(result.backlog);
        backlog_head_ = result.head;
        backlog_read_ = asked;
        binlog_blind_spots_ = std::move(result.binlog_blind_spots);
    }
}

} // namespace relaylens::replication
