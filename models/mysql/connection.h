#pragma once

#include "models/dialect/dialect.h"
#include "models/mysql/connection_log.h"
#include "models/mysql/connection_options.h"
#include "models/mysql/result.h"
#include "models/mysql/server_error.h"
#include "models/mysql/stuck_threads.h"
#include "models/platform/io/unique_fd.h"

#include <functional>
#include <memory>
#include <stop_token>

struct MYSQL;

namespace relaylens::mysql {

class SshTunnel;

/// A server that leaves out rows, or cuts a value short, may say so only with a warning.
enum class OnWarning { Throw, Ignore };

/// The one way to a server. The session is read-only and the same whatever the server's defaults
/// (session_settings.h), a refused login is not repeated (refused_logins.h), and nothing is sent that is
/// already stuck there (stuck_threads.h).
///
/// For one thread at a time. Calls throw ServerError, or Cancelled once `stop` is triggered, which also
/// interrupts a call that is blocked.
class Connection {
public:
    explicit Connection(const ConnectionOptions& options, std::stop_token stop = {});
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    /// Sends statements separated by semicolons in one round trip, and returns a result for each.
    std::vector<Result> query_all(std::string_view sql, OnWarning on_warning = OnWarning::Throw);
    /// The result of the last statement.
    Result query(std::string_view sql, OnWarning on_warning = OnWarning::Throw);
    /// The first cell of that result; empty for NULL or no row.
    std::string query_value(std::string_view sql);

    const replication::Dialect& dialect() const { return dialect_; }
    const std::string& address() const { return address_; }
    /// What protects this connection, as in "TLS 1.3, certificate verified".
    const std::string& transport() const { return transport_; }

    /// It asks the server again only if something was stuck at the last look, or at the login.
    const StuckThreads& stuck_threads();
    /// Asks in any case.
    void read_stuck_threads();

    /// For the other files of this folder.
    void require_no_stuck_dump();
    const std::string& log_name() const { return log_.name(); }
    MYSQL* handle() { return handle_.get(); }
    [[noreturn]] void throw_last_error();

private:
    void open();
    std::vector<Result> send(std::string_view sql);
    std::vector<Result> send_watching_for_stall(std::string_view sql);
    void take_process_list(const Result& process_list);
    std::optional<ServerError> obstacle_to(std::string_view sql) const;
    void require_not_stuck(std::string_view sql);
    void require_no_warning(const std::vector<Result>& results);
    void interrupt() const;

    ConnectionOptions options_;
    ConnectionLog log_{options_};
    std::string user_; ///< As the process list shows it.
    StuckThreads stuck_;
    std::unique_ptr<SshTunnel> tunnel_;
    std::shared_ptr<MYSQL> handle_;
    std::string address_;
    std::string transport_;
    replication::Dialect dialect_;
    std::stop_token stop_;
    /// A duplicate: the library closes its own descriptor on error, and the number may then be reused.
    UniqueFd socket_;
    std::optional<std::stop_callback<std::function<void()>>> interrupt_;
};

} // namespace relaylens::mysql
