#pragma once

#include "models/topology/server_status.h"

namespace relaylens::replication {

// How each version of a server spells its variables. They are named as in MySQL 8.4 throughout.

/// The older name, with "slave" or "master", if the server knows only that.
std::string own_name(const ServerSettings& settings, std::string_view variable);
/// Empty if the server has no such variable.
std::optional<std::string_view> value_of(const ServerSettings& settings, std::string_view variable);

/// Whether its workers can be made to commit in the source's order.
bool can_preserve_commit_order(const ServerSettings& settings);

struct Assignment {
    std::string variable;
    std::string value;
};
/// What to set, in order, for it to apply with that many `workers`. Its appliers have to be stopped.
std::vector<Assignment> parallel_applier_settings(const ServerSettings& settings, unsigned workers);

} // namespace relaylens::replication
