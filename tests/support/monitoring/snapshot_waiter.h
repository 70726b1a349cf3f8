#pragma once

#include "app/demo/server.h"
#include "models/monitor/monitor.h"

namespace relaylens::test {

/// A monitor on sandbox servers. Each wait throws, with the status table, if a minute passes in vain.
class SnapshotWaiter {
public:
    using Condition = std::function<bool(const replication::Snapshot&)>;

    explicit SnapshotWaiter(const std::vector<demo::Server*>& servers,
                            Duration interval = std::chrono::milliseconds(100));

    monitor::Monitor& monitor() { return monitor_; }

    /// The next snapshot that has servers.
    monitor::SnapshotPtr next();
    monitor::SnapshotPtr until(const Condition& condition);
    monitor::SnapshotPtr settled();
    /// Waits for a settled snapshot whose findings are just these, each as "code on name", in any order.
    monitor::SnapshotPtr until_findings(std::vector<std::string> expected);
    /// The same for a single finding, which it returns.
    replication::Finding until_only(const std::string& code, const demo::Server& server);

private:
    monitor::Monitor monitor_;
    monitor::SnapshotPtr last_;
};

const replication::Server& server_in(const replication::Snapshot& snapshot, const demo::Server& server);
/// Its first channel.
const replication::Channel& channel_in(const replication::Snapshot& snapshot, const demo::Server& replica);

} // namespace relaylens::test
