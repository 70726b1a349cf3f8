#include "models/findings/readiness/checklist.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace relaylens::readiness {

using replication::Check;

std::string_view name_of(Step::State state) {
    return std::array{"done", "next", "later", "by hand"}[std::to_underlying(state)];
}

std::vector<std::span<const Check>> grouped_actions(const Step& step) {
    const auto same = [](const Check& left, const Check& right) {
        return left.repair.sql() == right.repair.sql() &&
               option_file_of(left.repair.steps) == option_file_of(right.repair.steps);
    };
    std::vector<std::span<const Check>> groups;
    for (const auto group : step.actions | std::views::chunk_by(same))
        groups.emplace_back(group);
    return groups;
}

void keep_markers(std::span<Route> routes, std::span<const Route> earlier) {
    for (auto [route, earlier_route] : std::views::zip(routes, earlier)) {
        for (auto [step, earlier_step] : std::views::zip(route.steps, earlier_route.steps)) {
            if (step.has_marker && earlier_step.has_marker &&
                std::ranges::equal(step.actions, earlier_step.actions, {}, &Check::key, &Check::key))
                step = earlier_step;
        }
    }
}

} // namespace relaylens::readiness
