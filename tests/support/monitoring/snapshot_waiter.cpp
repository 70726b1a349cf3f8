#include "tests/support/monitoring/snapshot_waiter.h"

#include "models/report/status/status_report.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace relaylens::test {

using replication::Snapshot;

SnapshotWaiter::SnapshotWaiter(const std::vector<demo::Server*>& servers, Duration interval)
    : monitor_(interval) {
    for (const auto* server : servers)
        monitor_.add(server->definition());
}

monitor::SnapshotPtr SnapshotWaiter::next() {
    // One that was published before the call may not show what the caller has just done.
    last_ = monitor_.latest();
    do
        last_ = monitor_.wait_for_next(last_, {});
    while (last_->servers.empty());
    return last_;
}

monitor::SnapshotPtr SnapshotWaiter::until(const Condition& condition) {
    const auto deadline = instant_now() + std::chrono::minutes(1);
    while (!condition(*next())) {
        if (instant_now() > deadline)
            throw Error("The monitor never showed what was expected. Last it showed:\n" +
                        report::status_table(*last_, false));
    }
    return last_;
}

monitor::SnapshotPtr SnapshotWaiter::settled() {
    next();
    return until([](const Snapshot& snapshot) { return snapshot.settled; });
}

monitor::SnapshotPtr SnapshotWaiter::until_findings(std::vector<std::string> expected) {
    next();
    try {
        return until([&](const Snapshot& snapshot) {
            std::vector<std::string> found;
            found.reserve(snapshot.findings.size());
            for (const auto& finding : snapshot.findings)
                found.push_back(std::string(finding.code.name) + " on " +
                                snapshot.find(finding.server)->name);
            return snapshot.settled && std::ranges::is_permutation(found, expected);
        });
    } catch (const Error& error) {
        throw Error(fmt::format("Expected the findings {}. {}", expected, error.what()));
    }
}

replication::Finding SnapshotWaiter::until_only(const std::string& code, const demo::Server& server) {
    return until_findings({code + " on " + server.name()})->findings.front();
}

const replication::Server& server_in(const Snapshot& snapshot, const demo::Server& server) {
    const auto found = std::ranges::find(snapshot.servers, server.name(), &replication::Server::name);
    if (found == snapshot.servers.end())
        throw Error(server.name() + " is not in the snapshot");
    return *found;
}

const replication::Channel& channel_in(const Snapshot& snapshot, const demo::Server& replica) {
    const auto& channels = server_in(snapshot, replica).channels;
    if (channels.empty())
        throw Error(replica.name() + " has no channel:\n" + report::status_table(snapshot, false));
    return channels.front();
}

} // namespace relaylens::test
