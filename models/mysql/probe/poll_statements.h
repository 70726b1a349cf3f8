#pragma once

#include "models/mysql/probe/status_results.h"

namespace relaylens::mysql {

struct PollStatement {
    std::string sql;
    void (*read)(const Result&, Answers&) = nullptr;
    /// What it needs, if a poll can do without it.
    std::optional<replication::Privilege> privilege;
    /// Sent in its place where it is refused.
    std::shared_ptr<const PollStatement> substitute;
};

/// What is read less often than the rest.
struct PollExtras {
    bool settings = false;
    bool binlog_end = true; ///< Left out while the binlog is stalled.
    bool binlog_list = false;
    bool appliers = false; ///< Of use only on a replica.
};

/// Tell what the statements of a poll must be on this server.
std::vector<PollStatement> opening_statements();
std::vector<PollStatement> poll_statements(const Answers& known, PollExtras extras);

/// The GRANT that gives our account the privilege.
std::string grant_for(replication::Privilege privilege, const ServerSettings& settings);

} // namespace relaylens::mysql
