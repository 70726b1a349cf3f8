#pragma once

#include "models/findings/catalogue.h"

namespace relaylens::replication {

/// Worst last.
enum class CheckResult { Pass, Unknown, Warn, Fail };

struct Check {
    Code code;
    std::string server; ///< Its address.
    CheckResult result = CheckResult::Unknown;
    std::string summary;
    Repair repair;

    // Only the lines of a readiness checklist have these.
    std::string found;
    std::string wanted;
    std::string why;
    ServerKey key{};
    std::string name; ///< Of the server.
    std::string channel;
    bool muted = false;
};

std::string_view name_of(CheckResult result);
CheckResult result_of(const Finding& finding);

CheckResult verdict(std::span<const Check> checks);

} // namespace relaylens::replication
