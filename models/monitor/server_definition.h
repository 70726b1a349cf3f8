#pragma once

#include "models/mysql/connection_options.h"

namespace relaylens::monitor {

/// A server that the user has named.
struct ServerDefinition {
    std::string name;    ///< Empty if the user gave it none.
    std::string address; ///< As the user gave it, without user or scheme.
    mysql::ConnectionOptions connection;

    const std::string& display_name() const { return name.empty() ? address : name; }
    bool operator==(const ServerDefinition&) const = default;
};

} // namespace relaylens::monitor
