#pragma once

#include "app/demo/accounts.h"
#include "models/monitor/server_definition.h"
#include "models/mysql/connection.h"
#include "models/platform/io/sockets.h"

namespace relaylens::demo {

struct ServerSpec {
    Flavour flavour = Flavour::Mysql84;
    std::string name; ///< By default "db1", "db2" and so on.
    /// For mysqld, as in "--binlog-format=STATEMENT". They override the sandbox's own.
    std::vector<std::string> options;
    /// Those that must also be given when the data folder is made, such as --lower-case-table-names.
    std::vector<std::string> initial_options;
    bool gtids = true; ///< MariaDB always has them.
    bool log_bin = true;
};

/// One real server of a Sandbox. It logs rows to bin.000001 and on, replicated ones too.
/// Queries may come from any thread; stopping and starting, from one at a time.
class Server {
public:
    /// Returns once it answers. `stop` cancels that, and all later queries.
    Server(ServerSpec spec, unsigned server_id, const std::filesystem::path& folder, Accounts accounts,
           std::stop_token stop);

    const std::string& name() const { return spec_.name; }
    Flavour flavour() const { return spec_.flavour; }
    const Installation& installation() const { return installation_; }
    const Accounts& accounts() const { return accounts_; }
    /// Stays the same across restarts.
    std::uint16_t port() const { return port_.number(); }
    /// "127.0.0.1:PORT"
    std::string address() const;
    /// "mysql://127.0.0.1:PORT"
    std::string url() const { return "mysql://" + address(); }
    std::filesystem::path socket() const { return folder_ / "socket"; }
    std::filesystem::path data_folder() const { return folder_ / "data"; }
    std::filesystem::path error_log() const { return folder_ / "error.log"; }
    /// For --defaults-file: the user and password of the monitor account, or of root.
    std::filesystem::path monitor_option_file() const { return folder_ / "monitor.cnf"; }
    std::filesystem::path root_option_file() const { return folder_ / "root.cnf"; }

    mysql::ConnectionOptions login(const Account& account) const;
    /// Waits for ever for an answer, may write, and has the server's session defaults.
    mysql::ConnectionOptions root_login() const;
    mysql::ConnectionOptions monitor_login() const { return login(accounts_.monitor); }
    /// Its name and address with the monitor account.
    monitor::ServerDefinition definition() const { return {name(), address(), monitor_login()}; }

    /// A session of root's.
    std::unique_ptr<mysql::Connection> connect() const;
    /// Runs statements as root in a new session, and returns the last one's result.
    mysql::Result query(std::string_view sql) const { return connect()->query(sql); }
    std::string query_value(std::string_view sql) const { return connect()->query_value(sql); }
    /// Creates USER@'%' outside the binlog, with `privileges` ("PROCESS, SELECT") on everything.
    Account create_account(const std::string& user, std::string_view privileges = "USAGE") const;

    /// Its mysql, mysqlbinlog or mysqldump, logging in to it as root.
    Launch client(std::string_view tool, const std::vector<std::string>& arguments = {}) const;
    /// Oldest first. The last is being written.
    std::vector<std::filesystem::path> binlog_files() const;
    /// Starts a new binlog file, and returns the one that this closes.
    std::filesystem::path rotate_binlog() const;

    /// Shuts down cleanly.
    void stop();
    void kill() { process_.reset(); }
    /// After stop or kill. `more_options` stay for later starts.
    void start(const std::vector<std::string>& more_options = {});
    void restart(const std::vector<std::string>& more_options = {});
    /// A frozen server accepts connections and answers nothing.
    void freeze() const;
    void thaw() const;
    int process_id() const { return process().id(); }

private:
    const ChildProcess& process() const;
    std::vector<std::string> mysqld_options() const;
    void launch(const std::vector<std::string>& options_for_this_run);
    void wait_until_ready() const;

    ServerSpec spec_;
    unsigned server_id_;
    std::filesystem::path folder_;
    Accounts accounts_;
    std::stop_token stop_;
    Installation installation_;
    ReservedPort port_;
    std::optional<ChildProcess> process_;
};

} // namespace relaylens::demo
