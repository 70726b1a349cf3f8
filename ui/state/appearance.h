#pragma once

#include "ui/state/view_state.h"
#include "ui/theme/theme.h"

// The words and tones for servers, the same in every view.
namespace relaylens::state {

struct Phrase {
    QString text;
    theme::Tone tone = theme::Tone::Normal;

    /// "▲ lagging"
    QString with_sign() const;
    bool operator==(const Phrase&) const = default;
};

theme::Tone tone_of(replication::Health health);
theme::Tone tone_of(replication::Severity severity);
bool is_alarming(theme::Tone tone);

/// The value, else a lower bound above zero.
std::optional<Duration> best_reading(const replication::Lag& lag);
/// The least healthy, and among equals the one furthest behind. Null if it is no replica.
const replication::Channel* worst_channel(const Server& server);

/// "in sync", "error 1062", "unreachable"
Phrase state_of(const ViewState& view_state, const Server& server);
/// Its one figure: "19.9 s" or "412 trx/s".
Phrase headline_of(const ViewState& view_state, const Server& server);
/// "8.4 · ROW · GTID · read-only"
QString traits_of(const ViewState& view_state, const Server& server);
/// "412 trx/s"; empty if unknown.
QString rate_of(const Server& server);
/// The server's name if it is known, else the address that the replica dials.
QString source_name(const ViewState& view_state, const replication::Channel& channel);

/// A set with names for UUIDs, cut short if it is long: "orders-1:1-904117, 7c1e…09ab:1".
QString named_gtids(const ViewState& view_state, const gtid::GtidSet& set);
QString origin_name(const ViewState& view_state, const gtid::Origin& origin);
/// "1-5:8", cut short likewise.
QString interval_text(std::span<const gtid::Interval> intervals);

/// The time of day, after the date unless that is today's.
QString clock_time(const ViewState& view_state, WallTime time);

} // namespace relaylens::state
