#pragma once

#include "models/topology/snapshot.h"

// Lists within a server's status, as text with one entry a line.
namespace relaylens::history {

/// "UUID STATE primary|secondary PORT HOST"
std::string group_text(const std::vector<replication::GroupMember>& group);
std::vector<replication::GroupMember> group_from(std::string_view text);

/// "GTID ERRNO CHANNEL", with "-" for the GTID of an idle worker. Only of channels that are behind or have
/// failed.
std::string workers_text(const replication::Server& server);
std::vector<replication::Worker> workers_from(std::string_view text, std::string_view channel);

} // namespace relaylens::history
