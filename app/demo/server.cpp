#include "app/demo/server.h"

#include "app/demo/data_folder.h"
#include "models/base/sql_quoting.h"
#include "models/platform/io/files.h"

#include <fmt/ranges.h>

#include <ranges>

namespace relaylens::demo {
namespace {

constexpr std::chrono::seconds start_timeout{120};

/// MySQL 5.7 follows its reason for giving up with dozens of notes.
std::string last_complaints(std::string_view text, std::size_t count) {
    auto lines = split(text, '\n');
    std::erase_if(lines, [](std::string_view line) { return line.contains("[Note]"); });
    return fmt::to_string(fmt::join(std::span(lines).last(std::min(count, lines.size())), "\n"));
}

} // namespace

Server::Server(ServerSpec spec, unsigned server_id, const std::filesystem::path& folder, Accounts accounts,
               std::stop_token stop)
    : spec_(std::move(spec)), server_id_(server_id), folder_(folder), accounts_(std::move(accounts)),
      stop_(std::move(stop)), installation_(Installation::find(spec_.flavour)) {
    create_private_folder(folder / "tmp");
    create_data_folder(installation_, spec_.initial_options, data_folder(), stop_);
    replace_file(monitor_option_file(), option_file_text(accounts_.monitor));
    replace_file(root_option_file(), option_file_text(accounts_.root));

    const auto script = folder / "accounts.sql";
    replace_file(script, accounts_.creation_script(flavour()));
    launch({"--init-file=" + script.string()});
    std::filesystem::remove(script);
}

std::string Server::address() const {
    return host_and_port(loopback_host, port());
}

mysql::ConnectionOptions Server::login(const Account& account) const {
    return {.host = loopback_host, .port = port(), .user = account.user, .password = account.password};
}

mysql::ConnectionOptions Server::root_login() const {
    auto options = login(accounts_.root);
    options.connect_timeout = start_timeout;
    options.read_timeout = {};
    options.unguarded = true;
    return options;
}

std::unique_ptr<mysql::Connection> Server::connect() const {
    return std::make_unique<mysql::Connection>(root_login(), stop_);
}

Account Server::create_account(const std::string& user, std::string_view privileges) const {
    Account account{user, random_password()};
    query(fmt::format(
        "SET sql_log_bin = 0; CREATE USER {0}@'%' IDENTIFIED BY '{1}'; GRANT {2} ON *.* TO {0}@'%'",
        sql_name(user), account.password, privileges));
    return account;
}

Launch Server::client(std::string_view tool, const std::vector<std::string>& arguments) const {
    auto client =
        installation_.launch(installation_.tool(tool),
                             {"--defaults-file=" + root_option_file().string(),
                              fmt::format("--host={}", loopback_host), fmt::format("--port={}", port())});
    client.arguments.append_range(arguments);
    return client;
}

std::vector<std::filesystem::path> Server::binlog_files() const {
    std::vector<std::filesystem::path> files;
    const auto index = read_file(data_folder() / "bin.index");
    for (const auto line : split(index, '\n'))
        files.push_back((data_folder() / line).lexically_normal());
    return files;
}

std::filesystem::path Server::rotate_binlog() const {
    auto closed = binlog_files().back();
    query("FLUSH BINARY LOGS");
    return closed;
}

void Server::stop() {
    process().terminate();
    thaw();
    process().wait(stop_);
    process_.reset();
}

void Server::start(const std::vector<std::string>& more_options) {
    spec_.options.append_range(more_options);
    launch({});
}

void Server::restart(const std::vector<std::string>& more_options) {
    stop();
    start(more_options);
}

void Server::freeze() const {
    process().suspend();
}

void Server::thaw() const {
    process().resume();
}

const ChildProcess& Server::process() const {
    if (!process_)
        throw Error(name() + " is not running");
    return *process_;
}

std::vector<std::string> Server::mysqld_options() const {
    auto options = basic_server_options(installation_, data_folder());
    const auto add = [&](std::initializer_list<std::string> more) { options.append_range(more); };
    add({fmt::format("--bind-address={}", loopback_host), fmt::format("--port={}", port()),
         fmt::format("--server-id={}", server_id_), "--socket=" + socket().string(),
         "--pid-file=" + (folder_ / "pid").string(), "--log-error=" + error_log().string(),
         "--tmpdir=" + (folder_ / "tmp").string(), "--skip-name-resolve", "--relay-log=relay",
         "--sync-binlog=0"});
    if (spec_.log_bin)
        add({"--log-bin=bin"});
    if (flavour() != Flavour::Mariadb)
        add({spec_.gtids ? "--gtid-mode=ON" : "--gtid-mode=OFF",
             spec_.gtids ? "--enforce-gtid-consistency=ON" : "--enforce-gtid-consistency=OFF"});
    if (is_mysql_8_or_later(flavour())) {
        add({"--mysqlx=OFF"});
        if (!spec_.log_bin)
            add({"--skip-log-bin"});
    } else {
        add({"--log-slave-updates", "--binlog-format=ROW"});
    }
    if (flavour() == Flavour::Mysql57)
        add({"--master-info-repository=TABLE", "--relay-log-info-repository=TABLE",
             "--secure-file-priv=NULL"});
    options.append_range(spec_.initial_options);
    options.append_range(spec_.options);
    return options;
}

void Server::launch(const std::vector<std::string>& options_for_this_run) {
    auto mysqld = installation_.launch(installation_.mysqld, mysqld_options());
    mysqld.arguments.append_range(options_for_this_run);
    process_.emplace(mysqld);
    wait_until_ready();
}

void Server::wait_until_ready() const {
    const auto deadline = std::chrono::steady_clock::now() + start_timeout;
    std::string failure = "it did not answer";
    while (process().running() && std::chrono::steady_clock::now() < deadline) {
        try {
            connect();
            return;
        } catch (const mysql::ServerError& error) {
            if (!error.connection_lost()) {
                failure = error.what();
                break;
            }
        }
        if (!sleep_for(std::chrono::milliseconds(25), stop_))
            throw Cancelled();
    }
    const auto log =
        process().errors() + (std::filesystem::exists(error_log()) ? read_file(error_log()) : "");
    throw Error(fmt::format("The server {} did not start: {}. Its log ends:\n{}", name(), failure,
                            last_complaints(log, 8)));
}

} // namespace relaylens::demo
