#pragma once

#include "app/demo/server.h"
#include "tests/support/home.h"

namespace relaylens::test {

/// The binlog files that some SQL filled.
using Logs = std::vector<std::string>;

enum class Names {
    FromServer, ///< The server logs what it does by default, and Relaylens asks it for the rest.
    FromLog,    ///< With binlog_row_metadata=FULL.
};

/// Runs SQL and Relaylens as a DBA would, on the one server of a flavour that all tests share.
/// What must succeed throws if it does not.
class Workbench {
public:
    explicit Workbench(demo::Flavour flavour, Names names = Names::FromServer);

    demo::Server& server() const { return server_; }
    /// A session of root's that lasts from test to test.
    mysql::Connection& connection() const { return connection_; }
    bool is_mariadb() const { return server_.flavour() == demo::Flavour::Mariadb; }
    const Home& home() const { return home_; }

    /// Through the mysql client.
    void run(const std::string& sql) const;
    /// The same, where it may fail. `options` are the client's.
    ProcessResult feed(const std::string& sql, const std::vector<std::string>& options = {}) const;
    Logs log(const std::string& sql) const;
    /// Makes it exist and be empty.
    void reset_schema(const std::string& schema) const;

    /// `relaylens events`, with no server to ask.
    ProcessResult events_alone(const Logs& logs, const std::string& format,
                               std::vector<std::string> more = {}) const;
    /// With --schema-from.
    ProcessResult events(const Logs& logs, const std::string& format,
                         std::vector<std::string> more = {}) const;
    /// What that prints.
    std::string output(const Logs& logs, const std::string& format, std::vector<std::string> more = {}) const;

private:
    demo::Server& server_;
    mysql::Connection& connection_;
    Home home_;
};

/// The standard output of a program that succeeded.
std::string output_of(const ProcessResult& result);

/// Each way to learn names that the flavour has.
std::vector<Names> name_sources_of(demo::Flavour flavour);

} // namespace relaylens::test
