#pragma once

#include "models/mysql/connection.h"

namespace relaylens::mysql {

/// A connection to a server in trouble: its statements give up after a second or two, whatever they wait for.
std::unique_ptr<Connection> connect_gently(const ConnectionOptions& options, const std::stop_token& stop);

inline bool has_data_dictionary(const ServerVersion& version) {
    return !version.mariadb && version.number >= 80000;
}

} // namespace relaylens::mysql
