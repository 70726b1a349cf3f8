#pragma once

#include "models/report/lag/analysis.h"

namespace relaylens::report {

/// "99.95%". Only all is "100%", and only none is "0%".
std::string format_share(double share);
/// "1.2 s", "1.0 s to 1.5 s", "≤ 100 ms", "≥ 12.0 s" or "unknown"
std::string describe(const std::optional<LagInterval>& lag);
std::string describe(const std::optional<Peak>& peak);

/// The report in a few sentences of plain text, the verdict first.
std::vector<std::string> summary_in_words(const LagAnalysis& analysis, Zone zone);

} // namespace relaylens::report
