#pragma once

#include "models/findings/catalogue.h"

// For tests of what carries or shows a finding, whatever it says.
namespace relaylens::test {

inline replication::Repair repair_running(const std::string& sql) {
    if (sql.empty())
        return {};
    const replication::ServerStatus status{.settings = std::make_shared<replication::ServerSettings>()};
    return {{replication::step::Sql{sql}}, std::make_shared<const replication::ServerStatus>(status)};
}

inline std::shared_ptr<const replication::FindingDetails>
worded(std::string summary, std::vector<replication::ServerText> evidence = {}, const std::string& sql = {}) {
    return std::make_shared<const replication::FindingDetails>(
        "", replication::fact::Sentences{std::move(summary), std::move(evidence)}, repair_running(sql));
}

} // namespace relaylens::test
