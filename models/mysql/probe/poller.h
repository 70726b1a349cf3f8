#pragma once

#include "models/mysql/connection.h"
#include "models/mysql/probe/poll_statements.h"

#include <set>

namespace relaylens::mysql {

/// Reads one server's status over one connection. Calls throw as Connection's do.
class Poller {
public:
    Poller(const ConnectionOptions& options, std::stop_token stop);

    /// One round trip, except on a MariaDB replica, when the server first refuses one of the statements, or
    /// while something is stuck there.
    std::shared_ptr<const ServerStatus> poll();

    /// True now and then while replication status is denied: a GRANT reaches only new connections.
    bool is_worth_replacing() const;

private:
    void connect();
    std::shared_ptr<const ServerStatus> poll_once();
    bool leave_out_replica_list(const std::vector<PollStatement>& statements);
    void ask(std::vector<PollStatement> statements);
    void leave_out_refused(std::vector<PollStatement>& statements) const;
    void find_refused(const std::vector<PollStatement>& statements);

    ConnectionOptions options_;
    std::stop_token stop_;
    std::optional<Connection> connection_;
    Answers answers_;
    std::set<std::string> refused_;
    std::set<replication::Privilege> denied_;
    Instant opened_ = instant_now();
    Instant settings_due_;
    Instant binlog_list_due_;
    bool is_replica_ = true;
};

} // namespace relaylens::mysql
