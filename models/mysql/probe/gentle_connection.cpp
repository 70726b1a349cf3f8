#include "models/mysql/probe/gentle_connection.h"

#include <fmt/format.h>

namespace relaylens::mysql {

std::unique_ptr<Connection> connect_gently(const ConnectionOptions& options, const std::stop_token& stop) {
    auto connection = std::make_unique<Connection>(options, stop);
    const auto& version = connection->version();
    // With any other expiry, asking for a table's size writes it to the data dictionary.
    connection->query(
        fmt::format("SET SESSION lock_wait_timeout = 1, innodb_lock_wait_timeout = 1, autocommit = 1, "
                    "time_zone = 'SYSTEM', {}{}",
                    version.mariadb ? "max_statement_time = 2" : "max_execution_time = 2000",
                    has_data_dictionary(version) ? ", information_schema_stats_expiry = 0" : ""));
    return connection;
}

} // namespace relaylens::mysql
