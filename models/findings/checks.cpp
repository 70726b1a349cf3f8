#include "models/findings/checks.h"

#include <algorithm>
#include <array>
#include <utility>

namespace relaylens::replication {

std::string_view name_of(CheckResult result) {
    return std::array{"pass", "unknown", "warn", "fail"}[std::to_underlying(result)];
}

CheckResult result_of(const Finding& finding) {
    return std::array{CheckResult::Pass, CheckResult::Warn,
                      CheckResult::Fail}[std::to_underlying(finding.severity)];
}

CheckResult verdict(std::span<const Check> checks) {
    auto worst = CheckResult::Pass;
    for (const auto& check : checks)
        worst = std::max(worst, check.result);
    return worst;
}

} // namespace relaylens::replication
