#include "models/trace/reach/transaction_link.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/topology/graph.h"
#include "models/topology/progress.h"

#include <algorithm>

namespace relaylens::trace {
namespace {

using replication::Server;

bool keeps(const Server& server, const gtid::Gtid& gtid) {
    return server.status->executed.contains(gtid) && !server.status->purged.contains(gtid);
}

bool keeps(const Server& server, const gtid::MariadbGtid& gtid) {
    return replication::has_logged(*server.status, gtid);
}

} // namespace

std::vector<const Server*> chain_above(replication::ServerKey start, const replication::Snapshot& snapshot) {
    std::vector<const Server*> chain;
    if (const Server* first = snapshot.find(start))
        chain.push_back(first);
    for (std::size_t next = 0; next < chain.size(); ++next) {
        for (const auto& channel : chain[next]->channels) {
            const Server* source = channel.source ? snapshot.find(*channel.source) : nullptr;
            if (source && !std::ranges::contains(chain, source))
                chain.push_back(source);
        }
    }
    return chain;
}

std::optional<TransactionLink> link_of(std::string_view gtids, replication::ServerKey start,
                                       const replication::Snapshot& snapshot) {
    const auto locate = [&](const auto& gtid) -> std::optional<TransactionLink> {
        for (const Server* server : chain_above(start, snapshot)) {
            if (replication::is_answering(*server) && server->status->settings->log_bin &&
                keeps(*server, gtid))
                return TransactionLink{server->key, gtid.text()};
        }
        return std::nullopt;
    };

    const auto parts = split(gtids, ',');
    if (parts.empty())
        return std::nullopt;
    if (const auto mariadb = gtid::MariadbGtid::parse(parts.front()))
        return locate(*mariadb);
    try {
        const auto set = gtid::GtidSet::parse(parts.front());
        if (set.empty())
            return std::nullopt;
        return locate(
            gtid::Gtid{set.entries().front().origin, set.entries().front().intervals.front().first});
    } catch (const UsageError&) {
        return std::nullopt; // A server without GTIDs reports "ANONYMOUS", or there is only a position.
    }
}

} // namespace relaylens::trace
