#pragma once

#include "models/history/chart.h"

#include <string>
#include <vector>

namespace relaylens::drawing {

template <typename Value>
struct Tick {
    Value value;
    std::string label;
};

/// Round values from zero up. The last is at least `highest` and at least a second, so that noise stays flat.
std::vector<Tick<Duration>> lag_ticks(Duration highest, int max_steps);

/// The same for a logarithmic scale.
std::vector<Tick<Duration>> logarithmic_ticks(Duration highest);

/// Round whole numbers from zero up. The last is at least `highest` and at least 1.
std::vector<Tick<double>> count_ticks(double highest, int max_steps);

/// Times within `range` that are round on the clocks of `zone`.
std::vector<Tick<WallTime>> time_ticks(const history::TimeRange& range, Zone zone, int max_steps);

} // namespace relaylens::drawing
