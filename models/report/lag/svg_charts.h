#pragma once

#include "models/history/chart.h"

namespace relaylens::report {

/// More lines, or more points on each, and they hide each other.
constexpr std::size_t max_chart_lines = 6;
constexpr std::size_t chart_buckets = 240;

/// The highest lag in each bucket. `chart` has at most `max_chart_lines` of them.
std::string lag_figure(const history::Chart& chart, history::TimeRange range, Duration objective, Zone zone);
/// Likewise, the mean of the transactions per second.
std::string write_figure(const history::Chart& chart, history::TimeRange range, Zone zone);

} // namespace relaylens::report
