#include "ui/findings/transaction_link.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/replication/graph.h"

namespace relaylens::findings {
namespace {

using replication::Server;

/// The finding's server, then its sources, their sources and so on.
std::vector<const Server*> chain_above(const Server* start, const replication::Snapshot& snapshot) {
    std::vector chain{start};
    for (std::size_t next = 0; next < chain.size(); ++next) {
        for (const auto& channel : chain[next]->channels) {
            const Server* source = channel.source ? snapshot.find(*channel.source) : nullptr;
            if (source && !std::ranges::contains(chain, source))
                chain.push_back(source);
        }
    }
    return chain;
}

bool has_logged(const Server& server, const gtid::Gtid& gtid) {
    return server.status->executed.contains(gtid) && !server.status->purged.contains(gtid);
}

bool has_logged(const Server& server, const gtid::MariadbGtid& gtid) {
    return std::ranges::any_of(server.status->mariadb_state.gtids(), [&](const gtid::MariadbGtid& last) {
        return last.domain == gtid.domain && last.server_id == gtid.server_id &&
               last.sequence >= gtid.sequence;
    });
}

} // namespace

std::optional<TransactionLink> link_of(const replication::Finding& finding,
                                       const replication::Snapshot& snapshot) {
    const auto locate = [&](const auto& gtid) -> std::optional<TransactionLink> {
        for (const Server* server : chain_above(snapshot.find(finding.server), snapshot)) {
            if (replication::is_answering(*server) && server->status->settings->log_bin &&
                has_logged(*server, gtid))
                return TransactionLink{server->key, gtid.text()};
        }
        return std::nullopt;
    };

    const auto parts = split(finding.gtids, ',');
    if (parts.empty() || !snapshot.find(finding.server))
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
        return std::nullopt; // A server without GTIDs reports "ANONYMOUS".
    }
}

} // namespace relaylens::findings
