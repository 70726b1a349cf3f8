#pragma once

#include "models/history/chart.h"

namespace relaylens::report {

/// As many as the legend has room for, and as can be told apart by colour.
constexpr std::size_t most_chart_lines = 8;
constexpr std::size_t chart_buckets = 400;

/// The highest lag in each bucket. `chart` has at most `most_chart_lines` of them.
std::string lag_figure(const history::Chart& chart, history::TimeRange range, Duration objective, Zone zone);
/// Likewise, the mean of the transactions per second.
std::string write_figure(const history::Chart& chart, history::TimeRange range, Zone zone);

} // namespace relaylens::report
