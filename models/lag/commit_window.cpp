#include "models/lag/commit_window.h"

#include <algorithm>
#include <utility>

namespace relaylens::replication {

CommitWindow CommitWindow::none_before(Instant moment) {
    return {.earliest = {moment, Basis::Watermark}, .estimate = {.from = moment}};
}

CommitWindow CommitWindow::between(Instant earliest, Instant latest, Basis basis) {
    return {{earliest, earliest > distant_past ? basis : Basis::Nothing},
            {latest, basis},
            {earliest, earliest + (latest - earliest) / 2, latest}};
}

CommitWindow oldest(const CommitWindow& left, const CommitWindow& right) {
    return {std::min(left.earliest, right.earliest),
            std::min(left.latest, right.latest),
            {std::min(left.estimate.from, right.estimate.from),
             std::min(left.estimate.likely, right.estimate.likely),
             std::min(left.estimate.to, right.estimate.to)}};
}

CommitWindow narrowed(const CommitWindow& left, const CommitWindow& right) {
    const auto earliest = std::max(left.earliest, right.earliest);
    // They cross if the replica moved on during its poll, or if a commit showed long after it was stamped.
    const auto latest = std::max(earliest, std::min(left.latest, right.latest));
    const auto [from, likely, to] =
        std::min(right.estimate, left.estimate, [&](const auto& one, const auto& other) {
            const auto rank = [&](const Estimate& estimate) {
                return std::pair(estimate.to < earliest.at || estimate.from > latest.at,
                                 estimate.to - estimate.from);
            };
            return rank(one) < rank(other);
        });
    const auto within = [&](Instant moment) { return std::clamp(moment, earliest.at, latest.at); };
    return {earliest, latest, {within(from), within(likely), within(to)}};
}

} // namespace relaylens::replication
