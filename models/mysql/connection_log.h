#pragma once

#include "models/mysql/connection_options.h"
#include "models/mysql/result.h"
#include "models/mysql/server_error.h"

#include <chrono>
#include <span>
#include <unordered_map>

namespace relaylens::mysql {

/// What one connection tells the diagnostic log. SQL is logged only masked, and an error in a statement only
/// by its number, since its text may quote a row.
class ConnectionLog {
public:
    explicit ConnectionLog(const ConnectionOptions& options) : name_(options.route()) {}
    ConnectionLog(const ConnectionLog&) = delete;
    ConnectionLog& operator=(const ConnectionLog&) = delete;
    ~ConnectionLog();

    /// "db1:3306 #12", with its id in the server's process list.
    const std::string& name() const { return name_; }

    /// Begins to time a login or a statement, which one of the next four ends.
    void start() { started_ = std::chrono::steady_clock::now(); }
    void opened(std::uint64_t connection_id, std::string_view user, std::string_view transport);
    void refused(const ServerError& error) const;
    void answered(std::string_view statement, std::span<const Result> results);
    void failed(std::string_view statement, unsigned error_number) const;

private:
    std::chrono::duration<double, std::milli> elapsed() const {
        return std::chrono::steady_clock::now() - started_;
    }

    std::string name_;
    bool open_ = false;
    std::chrono::steady_clock::time_point started_;
    /// How the statements sent so far begin, by their hash, so that a poll is masked and spelled out once.
    std::unordered_map<std::size_t, std::string> beginnings_;
};

} // namespace relaylens::mysql
