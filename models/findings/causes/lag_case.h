#pragma once

#include "models/findings/causes/cause_rules.h"
#include "models/findings/causes/evidence_request.h"

namespace relaylens::replication {

/// One spell of lag on one channel: gathers its evidence over time, and keeps its diagnosis steady.
class LagCase {
public:
    LagCase(Instant opened, std::optional<double> usual_rate)
        : opened_(opened), head_since_(opened), usual_rate_(usual_rate) {}

    /// Takes a poll. `facts` has only its servers, channel and thresholds. Null while it is too early to say.
    std::shared_ptr<const Diagnosis> update(Evidence facts, Instant now);
    /// What to ask now, if anything. It counts as asked only once there is a result.
    std::optional<EvidenceRequest> next_request(const Server& replica, const Channel& channel,
                                                Instant now) const;
    void learn(GatheredEvidence result, Instant now);

    /// Whether a little more time is likely to bring a first cause.
    bool is_pending(Instant now) const;

private:
    void follow(const Channel& channel, Instant polled);
    void follow_trend(const Lag& lag);
    bool keeps_cause(Instant now);

    Instant opened_;
    Instant last_poll_;
    std::string head_;
    Instant head_since_;
    bool stood_ = false; ///< For long enough to make the transaction a suspect.
    std::optional<Instant> underfed_since_;
    unsigned fed_polls_ = 0;
    std::optional<double> usual_rate_;
    std::optional<double> earlier_rate_;
    double write_rate_ = 0; ///< The highest since the backlog began to be of the same tables.

    LagTrend trend_ = LagTrend::Unknown;
    Duration lowest_ = Duration::max(); ///< Since the trend last turned.
    Duration highest_{};

    std::optional<ApplierView> applier_;
    std::string applier_head_;
    unsigned blocked_streak_ = 0;
    std::optional<Instant> applier_seen_;
    std::optional<Backlog> backlog_;
    std::string backlog_head_;
    std::optional<Instant> backlog_read_;
    std::vector<BlindSpot> binlog_blind_spots_;
    Instant rests_until_;

    std::shared_ptr<const Diagnosis> shown_;
    std::string shown_head_;
    bool shown_from_polls_ = false;
    std::optional<Instant> doubted_since_;
    std::shared_ptr<const Diagnosis> last_with_cause_;
};

} // namespace relaylens::replication
