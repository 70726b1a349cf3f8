#include "models/trace/reach/reach.h"

#include "models/topology/graph.h"
#include "models/topology/progress.h"

#include <algorithm>

namespace relaylens::trace {
namespace {

using replication::Channel;
using replication::Server;

class Reach {
public:
    Reach(const TransactionPlace& transaction, const replication::Snapshot& snapshot)
        : transaction_(transaction), graph_(snapshot.servers),
          holder_(transaction.server ? snapshot.find(*transaction.server) : nullptr),
          mysql_(std::get_if<gtid::Gtid>(&transaction.id)),
          mariadb_(std::get_if<gtid::MariadbGtid>(&transaction.id)) {}

    bool concerns(const Server& server) const {
        return !server.alias_of && server.contact != replication::Contact::Reader &&
               (has_it(server) || std::ranges::any_of(graph_.upstream_of(server),
                                                      [&](const Server* above) { return has_it(*above); }));
    }

    Stage stage_of(const Server& server) const {
        if (has_it(server))
            return wrote_it(server) ? Stage::Wrote : Stage::Applied;
        if (!server.status)
            return Stage::Unknown;
        const auto any_channel = [&](auto test) { return std::ranges::any_of(server.channels, test); };
        const auto reads_that_log = [&](const Channel& channel) {
            return transaction_.server && channel.source == transaction_.server &&
                   !channel.status.received.file.empty();
        };
        if (mariadb_ ? has_applied(*server.status, *mariadb_)
                     : !mysql_ && any_channel([&](const Channel& channel) {
                           return reads_that_log(channel) && channel.status.applied >= transaction_.end;
                       }))
            return Stage::Applied;
        if (!replication::is_answering(server) || is_recorded(*server.status))
            return Stage::Unknown;
        if (any_channel([&](const Channel& channel) {
                if (mysql_)
                    return channel.status.retrieved.contains(*mysql_);
                if (mariadb_ && channel.status.auto_position)
                    return retrieved_transactions(channel.status).contains(replication::as_gtid(*mariadb_));
                return reads_that_log(channel) && channel.status.received >= transaction_.end;
            }))
            return Stage::Received;
        const bool would_show = any_channel([&](const Channel& channel) {
            return traits_of(channel.kind).has_replica_status &&
                   (mysql_ || (mariadb_ && channel.status.auto_position) || reads_that_log(channel));
        });
        return would_show && was_there_when_polled() ? Stage::NotReceived : Stage::Unknown;
    }

private:
    /// A stream shows a transaction before any poll can.
    bool was_there_when_polled() const {
        if (!holder_ || !holder_->status)
            return true;
        return mysql_ ? holder_->status->executed.contains(*mysql_)
                      : holder_->status->binlog_end >= transaction_.end;
    }

    bool has_it(const Server& server) const {
        if (server.key == transaction_.server)
            return true;
        if (!server.status)
            return false;
        if (mysql_)
            return server.status->executed.contains(*mysql_);
        // Unrelated MariaDB servers use the same GTIDs.
        return mariadb_ && is_linked(server) && replication::has_logged(*server.status, *mariadb_);
    }

    bool is_linked(const Server& server) const {
        return std::ranges::any_of(graph_.clusters(), [&](const auto& cluster) {
            return std::ranges::contains(cluster, &server) &&
                   std::ranges::contains(cluster, transaction_.server, &Server::key);
        });
    }

    bool wrote_it(const Server& server) const {
        if (mysql_)
            return server.uuid == mysql_->origin.uuid;
        return mariadb_ ? server.server_id == mariadb_->server_id : server.channels.empty();
    }

    const TransactionPlace& transaction_;
    replication::Graph graph_;
    const Server* holder_;
    const gtid::Gtid* mysql_;
    const gtid::MariadbGtid* mariadb_;
};

} // namespace

bool is_recorded(const replication::ServerStatus& status) {
    return status.received == Instant();
}

std::vector<Arrival> reach_of(const TransactionPlace& transaction, const replication::Snapshot& snapshot) {
    const Reach reach(transaction, snapshot);
    std::vector<Arrival> arrivals;
    for (const auto& server : snapshot.servers) {
        if (reach.concerns(server))
            arrivals.push_back({server.key, reach.stage_of(server),
                                std::ranges::any_of(server.channels, [](const Channel& channel) {
                                    return !channel.status.filters.empty();
                                })});
    }
    return arrivals;
}

Duration time_between(WallTime first, const replication::ServerStatus& first_clock, WallTime second,
                      const replication::ServerStatus& second_clock) {
    // Each clock was read at some moment of its poll, so the second is ahead by something in this range.
    const Duration apart = second_clock.server_time - first_clock.server_time;
    const Duration least = apart - (second_clock.received - first_clock.sent);
    const Duration most = apart - (second_clock.sent - first_clock.received);
    const Duration skew = least > Duration() || most < Duration() ? (least + most) / 2 : Duration();
    return std::max(second - first - skew, Duration());
}

} // namespace relaylens::trace
