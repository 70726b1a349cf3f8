#pragma once

#include "app/demo/link.h"
#include "app/demo/server.h"

namespace relaylens::demo {

struct Channel {
    std::string name;              ///< Empty for the default channel.
    bool by_position = false;      ///< From the start of the source's oldest binlog, in place of GTIDs.
    const Link* through = nullptr; ///< A link to the source's port.
    std::chrono::seconds delay{0};
};

/// Rewords a statement of MySQL 8.4 for an older dialect: REPLICA, SOURCE and their compounds, in upper
/// case, become SLAVE and MASTER.
std::string in_dialect(Flavour flavour, std::string statement);

/// Starts replication, and returns once the replica has connected.
void replicate(const Server& replica, const Server& source, const Channel& channel = {});

/// `thread` is "IO_THREAD", "SQL_THREAD" or empty for both.
void start_replica(const Server& replica, std::string_view thread = {}, std::string_view channel = {});
void stop_replica(const Server& replica, std::string_view thread = {}, std::string_view channel = {});

/// A column of the channel's SHOW REPLICA STATUS, by its name in MySQL 8.4. Empty for NULL.
std::string replica_status(const Server& replica, std::string_view column, std::string_view channel = {});

/// Returns once the replica has applied all that the source has committed by now. Throws if that takes a
/// minute, or if the channel has stopped with an error.
void wait_until_caught_up(const Server& replica, const Server& source, std::string_view channel = {});

} // namespace relaylens::demo
