#include "tests/integration/connections/shared_servers.h"

#include "models/mysql/refused_logins.h"

namespace relaylens::test {

demo::Server& Shared::server(demo::Flavour flavour) {
    auto& server = servers[flavour];
    if (!server) {
        auto options = server_certificate.server_options();
        options.append_range(std::array{"--general-log", "--log-output=TABLE", "--local-infile=1"});
        if (flavour == demo::Flavour::Mysql84)
            options.emplace_back("--bind-address=127.0.0.1,::1");
        server = &sandbox.start({.flavour = flavour, .options = options});
    }
    return *server;
}

Shared& shared() {
    static Shared instance;
    return instance;
}

int logins_of(const demo::Server& server, const std::string& user) {
    return std::stoi(server.query_value(
        "SELECT COUNT(*) FROM mysql.general_log WHERE command_type = 'Connect' AND argument LIKE '" + user +
        "@%'"));
}

mysql::ServerError failure_of(const mysql::ConnectionOptions& options) {
    try {
        const mysql::Connection connection(options);
        ADD_FAILURE() << "Connected with " << connection.transport();
        return {0, ""};
    } catch (const mysql::ServerError& failure) {
        mysql::forget_refusal(options);
        return failure;
    }
}

} // namespace relaylens::test
