#pragma once

#include "models/topology/snapshot.h"

// MySQL GTIDs, MariaDB GTIDs and file positions all say how far a server has come. Written as GTID sets
// with made-up origins, they need only one algebra and one way to measure lag.
namespace relaylens::replication {

/// Sequence numbers 1 to n of each domain.
gtid::GtidSet as_set(const gtid::MariadbPosition& position);
/// Every byte before the position, as one rising number.
gtid::GtidSet as_set(const LogPosition& position);
gtid::Gtid as_gtid(const gtid::MariadbGtid& gtid);
/// The first byte at the position.
gtid::Gtid as_gtid(const LogPosition& position);

/// The domain that a made-up origin stands for, if it does.
std::optional<std::uint32_t> domain_of(const gtid::Origin& origin);

bool has_gtid_domains(const ServerStatus& status);
/// Whether the two understand each other's GTIDs.
bool share_gtid_kind(const ServerStatus& left, const ServerStatus& right);
/// Whether every transaction of the server gets a GTID.
bool has_gtids(const ServerStatus& status);
/// Whether the channel gives GTIDs of its own to the transactions of `source`, which may be null. Without
/// performance_schema, that shows in its running although the source has none.
bool assigns_gtids(const ServerStatus& replica, const ChannelStatus& channel, const ServerStatus* source);
/// The transactions that it can pass on.
gtid::GtidSet logged_transactions(const ServerStatus& status);
/// The transactions that it need not fetch or apply again.
gtid::GtidSet applied_transactions(const ServerStatus& status);
/// Both of those.
gtid::GtidSet executed_transactions(const ServerStatus& status);
gtid::GtidSet retrieved_transactions(const ChannelStatus& channel);
/// Of a domain, only the last is known.
gtid::GtidSet errant_transactions(const Server& server);
bool has_errant(const Server& server);

/// Whether a MariaDB server's binlog has come as far as `gtid`, in that domain and for that writer.
bool has_logged(const ServerStatus& status, const gtid::MariadbGtid& gtid);
/// Whether it has replicated as far as `gtid` in that domain.
bool has_applied(const ServerStatus& status, const gtid::MariadbGtid& gtid);

/// The bytes from `position` to the end of the server's binlog, if its files are known.
std::optional<std::uint64_t> bytes_after(const LogPosition& position, const ServerStatus& status);

} // namespace relaylens::replication
