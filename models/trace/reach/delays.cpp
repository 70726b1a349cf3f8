#include "models/trace/reach/delays.h"

#include "models/lag/commit_stamps.h"
#include "models/log/server/missing_transaction.h"
#include "models/topology/graph.h"
#include "models/topology/progress.h"

#include <algorithm>

namespace relaylens::trace {

std::vector<replication::ServerKey> timeable(const TransactionPlace& transaction,
                                             const replication::Snapshot& snapshot) {
    constexpr std::size_t max_asked = 8;
    const auto* gtid = std::get_if<gtid::Gtid>(&transaction.id);
    std::vector<replication::ServerKey> keys;
    for (const auto& arrival : reach_of(transaction, snapshot)) {
        const auto& server = *snapshot.find(arrival.server);
        if (gtid && keys.size() < max_asked && arrival.stage == Stage::Applied &&
            replication::is_answering(server) && replication::stamps_commits(*server.status) &&
            replication::has_gtids(*server.status) && server.status->settings->log_bin &&
            server.status->executed.contains(*gtid) && !server.status->purged.contains(*gtid))
            keys.push_back(server.key);
    }
    return keys;
}

Delays delays_of(const TransactionPlace& transaction, const replication::Snapshot& snapshot,
                 const Logins& logins, const std::stop_token& stop) {
    Delays delays;
    for (const auto key : timeable(transaction, snapshot)) {
        const auto& gtid = std::get<gtid::Gtid>(transaction.id);
        const auto& status = *snapshot.find(key)->status;
        const auto origin = std::ranges::find_if(snapshot.servers, [&](const replication::Server& server) {
            return server.uuid == gtid.origin.uuid && server.status;
        });
        const auto login = logins(key);
        if (!login)
            continue;
        try {
            const auto start =
                log::first_missing_transaction(*login, status.executed - gtid::GtidSet(gtid), stop);
            if (!start || start->gtid != transaction.id || !start->original_commit ||
                !start->immediate_commit)
                continue;
            delays.after[key] = origin == snapshot.servers.end()
                                    ? std::max(*start->immediate_commit - *start->original_commit, Duration())
                                    : time_between(*start->original_commit, *origin->status,
                                                   *start->immediate_commit, status);
        } catch (const Error& failure) {
            delays.problem = failure.what();
        }
    }
    return delays;
}

} // namespace relaylens::trace
