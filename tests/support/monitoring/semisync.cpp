#include "tests/support/monitoring/semisync.h"

#include <fmt/format.h>

namespace relaylens::test {
namespace {

/// Returns the prefix of the variables for that role.
std::string enable(const demo::Server& server, std::string_view role, std::string_view older_role) {
    if (!is_mysql_8_or_later(server.flavour()))
        role = older_role;
    if (server.flavour() != demo::Flavour::Mariadb) // which has it built in
        server.query(fmt::format("INSTALL PLUGIN rpl_semi_sync_{0} SONAME 'semisync_{0}.so'", role));
    server.query(fmt::format("SET GLOBAL rpl_semi_sync_{}_enabled = ON", role));
    return fmt::format("rpl_semi_sync_{}", role);
}

} // namespace

void enable_semisync_source(const demo::Server& server, std::chrono::milliseconds timeout) {
    server.query(
        fmt::format("SET GLOBAL {}_timeout = {}", enable(server, "source", "master"), timeout.count()));
}

void enable_semisync_replica(const demo::Server& server) {
    enable(server, "replica", "slave");
}

} // namespace relaylens::test
