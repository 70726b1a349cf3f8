#pragma once

#include "models/mysql/connection.h"

namespace relaylens::schema {

/// A connection that is opened at its first use, and again when it is lost.
class KeptConnection {
public:
    KeptConnection(mysql::ConnectionOptions server, std::stop_token stop)
        : server_(std::move(server)), stop_(std::move(stop)) {}

    /// Runs `work` on the kept connection, or on a new one if the server has closed that.
    template <typename Work>
    auto use(const Work& work) {
        try {
            if (connection_)
                return work(*connection_);
        } catch (const mysql::ServerError& error) {
            if (!error.connection_lost())
                throw;
        }
        connection_.emplace(server_, stop_);
        opened_at_ = std::chrono::steady_clock::now();
        return work(*connection_);
    }

    void close() { connection_.reset(); }
    /// Empty until a login has succeeded.
    const auto& opened_at() const { return opened_at_; }

private:
    mysql::ConnectionOptions server_;
    std::stop_token stop_;
    std::optional<mysql::Connection> connection_;
    std::optional<std::chrono::steady_clock::time_point> opened_at_;
};

} // namespace relaylens::schema
