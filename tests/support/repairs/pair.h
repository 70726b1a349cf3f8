#pragma once

#include "app/demo/sandbox.h"
#include "tests/support/home.h"

#include <nlohmann/json.hpp>

namespace relaylens::test {

enum class Positioning { Gtids, FilePositions, AssignedGtids };

/// Those that the flavour has.
std::vector<Positioning> positionings_of(demo::Flavour flavour);

/// The rows of each table of the schema `s`, sorted.
using Data = std::map<std::string, std::vector<mysql::Row>>;

/// A source and its read-only replica, with the real `relaylens why` and the real client.
class Pair {
public:
    Pair(demo::Flavour flavour, Positioning positioning);

    bool mariadb() const { return source_server().flavour() == demo::Flavour::Mariadb; }
    const demo::Server& source_server() const { return *servers_[0]; }
    const demo::Server& replica_server() const { return *servers_[1]; }
    /// Sessions of root's, which later changes to the servers' defaults do not reach.
    mysql::Connection& source() { return *source_; }
    mysql::Connection& replica() { return *replica_; }

    /// Leaves an empty schema `s` and empty logs. `workers` is 1 for no parallelism.
    void reset(unsigned workers = 1);
    /// Outside the binlog.
    void drift(const std::string& sql);
    /// "START" or "STOP"
    void switch_applier(std::string_view verb);
    /// Returns the applier's error once it has stopped, or 0 once it has caught up.
    unsigned settle();
    bool is_applying();

    /// On both servers, with `grants` as in "SELECT ON s.*".
    void create_account(const std::string& user, const std::vector<std::string>& grants);
    /// The answer about the stopped applier.
    nlohmann::json why(const std::string& user = "monitor") const;
    /// Pipes it into the server's own client.
    ProcessResult run(const demo::Server& server, const std::string& script, bool force = false,
                      const std::string& user = "root") const;

    static Data data_of(mysql::Connection& server);
    /// What no repair may leave changed: read-only settings and the end of the binlog.
    std::string settings_of(mysql::Connection& server) const;

private:
    std::string option_file(const std::string& user) const;
    std::string in_dialect(std::string statement) const;

    Positioning positioning_;
    demo::Sandbox sandbox_;
    Home home_;
    std::vector<demo::Server*> servers_;
    std::unique_ptr<mysql::Connection> source_, replica_;
};

} // namespace relaylens::test
