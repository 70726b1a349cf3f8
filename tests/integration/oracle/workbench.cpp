#include "tests/integration/oracle/workbench.h"

#include "app/demo/sandbox.h"

#include <fmt/format.h>

namespace relaylens::test {
namespace {

demo::Server& shared_server(demo::Flavour flavour) {
    static demo::Sandbox sandbox;
    static std::map<demo::Flavour, demo::Server*> servers;
    auto*& server = servers[flavour];
    // A zone other than UTC shows up a TIMESTAMP that is read or written in the wrong one.
    if (!server)
        server = &sandbox.start(
            {.flavour = flavour, .options = {"--default-time-zone=+05:30", "--max-allowed-packet=64M"}});
    return *server;
}

mysql::Connection& shared_connection(const demo::Server& server) {
    static std::map<demo::Flavour, std::unique_ptr<mysql::Connection>> connections;
    auto& connection = connections[server.flavour()];
    if (!connection)
        connection = server.connect();
    return *connection;
}

} // namespace

std::string output_of(const ProcessResult& result) {
    if (result.status != 0)
        throw Error(fmt::format("exit status {}: {}", result.status, result.errors));
    return result.output;
}

std::vector<Names> name_sources_of(demo::Flavour flavour) {
    if (flavour == demo::Flavour::Mysql57)
        return {Names::FromServer};
    return {Names::FromServer, Names::FromLog};
}

Workbench::Workbench(demo::Flavour flavour, Names names)
    : server_(shared_server(flavour)), connection_(shared_connection(server_)) {
    connection_.query(
        fmt::format("PURGE BINARY LOGS TO '{}'", server_.binlog_files().back().filename().string()));
    if (flavour != demo::Flavour::Mysql57)
        connection_.query(
            fmt::format("SET GLOBAL binlog_row_metadata = {}", names == Names::FromLog ? "FULL" : "DEFAULT"));
}

ProcessResult Workbench::feed(const std::string& sql, const std::vector<std::string>& options) const {
    // The socket spares a TLS handshake, which would take most of the time.
    auto client = server_.client(
        "mysql", {"--protocol=socket", "--socket=" + server_.socket().string(), "--host=localhost"});
    client.arguments.append_range(options);
    client.input = sql;
    return run_process(client);
}

void Workbench::run(const std::string& sql) const {
    const auto result = feed(sql);
    if (result.status == 0)
        return;
    auto line = std::string_view(sql);
    if (const auto at = result.errors.find("at line "); at != std::string::npos) {
        for (auto number = std::stoi(result.errors.substr(at + 8)); number > 1; --number)
            line.remove_prefix(line.find('\n') + 1);
    }
    throw Error(result.errors + std::string(line.substr(0, std::min(line.find('\n'), 20'000UZ))));
}

Logs Workbench::log(const std::string& sql) const {
    const auto previous = server_.binlog_files().back();
    connection_.query("FLUSH BINARY LOGS");
    run(sql);
    connection_.query("FLUSH BINARY LOGS");
    const auto files = server_.binlog_files();
    return {std::ranges::upper_bound(files, previous), files.end() - 1};
}

void Workbench::reset_schema(const std::string& schema) const {
    connection_.query(
        fmt::format("DROP DATABASE IF EXISTS {0}; CREATE DATABASE {0} CHARACTER SET utf8mb4", schema));
}

ProcessResult Workbench::events_alone(const Logs& logs, const std::string& format,
                                      std::vector<std::string> more) const {
    more.insert(more.begin(), {"events", "--format", format});
    more.append_range(logs);
    return home_.run(more);
}

ProcessResult Workbench::events(const Logs& logs, const std::string& format,
                                std::vector<std::string> more) const {
    more.insert(more.end(), {"--defaults-file", server_.root_option_file(), "--socket", server_.socket(),
                             "--schema-from", "localhost"});
    return events_alone(logs, format, more);
}

std::string Workbench::output(const Logs& logs, const std::string& format,
                              std::vector<std::string> more) const {
    return output_of(events(logs, format, std::move(more)));
}

} // namespace relaylens::test
