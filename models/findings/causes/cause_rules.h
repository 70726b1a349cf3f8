#pragma once

#include "models/findings/causes/backlog.h"
#include "models/findings/causes/locks.h"
#include "models/findings/diagnosis.h"

// From evidence to a cause. These are pure functions, and name no cause that the evidence leaves open.
namespace relaylens::replication {

/// How the lag has moved while the applier was moving too.
enum class LagTrend { Unknown, Growing, Shrinking };

struct Evidence {
    const Server& replica;
    const Channel& channel;
    const Server& source;
    LagThresholds thresholds;

    /// For how long its oldest missing transaction has been the same one.
    Duration standing{};
    /// For how long the applier has had next to nothing to apply, while the source had more.
    Duration underfed{};
    LagTrend trend = LagTrend::Unknown;
    /// Bytes a second that the source logged of the present backlog, and before the replica fell behind.
    double write_rate = 0;
    std::optional<double> usual_rate;
    std::optional<double> earlier_rate; ///< The same by its binlog, where that may include the burst itself.
    std::optional<Cause> previous;

    const ApplierView* applier = nullptr; ///< The latest look, if any.
    bool applier_is_current = false;      ///< It has not moved on since.
    /// At how many different transactions in a row it was found waiting for a lock.
    unsigned blocked_streak = 0;
    const Backlog* backlog = nullptr;   ///< The latest sample, if any.
    bool backlog_is_current = false;    ///< It begins with the oldest missing transaction.
    std::vector<BlindSpot> blind_spots; ///< Of the sample.
};

/// The lag that arises between the direct source and this replica.
Duration own_lag(const Channel& channel);
/// Standing at one transaction for this long makes that one the suspect.
Duration suspicious_standing(const Channel& channel);
/// Whether the receiver, and not the applier, is what is behind.
bool is_underfed(const Channel& channel);

/// The causes that polls alone show: stopped, upstream, and a network that is down or stalled.
std::optional<Diagnosis> diagnose_from_polls(const Evidence& evidence);
Diagnosis diagnose(const Evidence& evidence);

} // namespace relaylens::replication
