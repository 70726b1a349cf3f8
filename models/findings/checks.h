#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::replication {

/// Worst last.
enum class CheckResult { Pass, Unknown, Warn, Fail };

struct Check {
    std::string code;
    std::string server; ///< Its address.
    CheckResult result = CheckResult::Unknown;
    std::string summary;
    std::string repair_sql;

    // Only the lines of a readiness checklist have these.
    std::string my_cnf;         ///< Lines for the server's option file.
    bool needs_restart = false; ///< For those lines to take effect.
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

/// The findings that are not muted, then what is known of each server and channel that has none.
std::vector<Check> health_checks(const Snapshot& snapshot);

CheckResult verdict(std::span<const Check> checks);

} // namespace relaylens::replication
