#pragma once

#include "models/mysql/connection_options.h"

namespace relaylens::mysql {

struct GrantCheck {
    std::string purpose;       ///< Completes "may": "read the replica status".
    std::string missing_grant; ///< The GRANT that would allow it; empty if it is allowed.
};

/// What one account may do on one server.
struct AccessReport {
    std::string account;
    std::string version;
    std::string transport;
    bool log_bin = false;
    std::vector<GrantCheck> checks; ///< Only those that matter on this server.

    /// The statements that supply whatever is missing, one a line.
    std::string missing_grants() const;
};

/// Logs in and tries each thing that needs a privilege, so that roles count. Throws as Connection does.
AccessReport check_access(const ConnectionOptions& options, const std::stop_token& stop);

} // namespace relaylens::mysql
