#include "models/mysql/probe/access_check.h"

#include "models/base/sql_quoting.h"
#include "models/log/server/binlog_reader.h"
#include "models/mysql/probe/poller.h"
#include "models/mysql/refused_logins.h"
#include "models/schema/catalog.h"

#include <fmt/ranges.h>

namespace relaylens::mysql {
namespace {

bool may_dump(Connection& connection) {
    try {
        const log::BinlogReader reader(connection, {LogPosition()});
        return true;
    } catch (const ServerError& error) {
        if (error.access_denied())
            return false;
        throw;
    } catch (const UnreadableLog&) { // The server looks at the log only after the privilege.
        return true;
    }
}

} // namespace

std::string AccessReport::missing_grants() const {
    std::set<std::string> statements;
    for (const auto& check : checks) {
        if (!check.missing_grant.empty())
            statements.insert(check.missing_grant);
    }
    return fmt::to_string(fmt::join(statements, "\n"));
}

AccessReport check_access(const ConnectionOptions& options, const std::stop_token& stop) {
    using enum replication::Privilege;
    forget_refusal(options);
    const auto status = Poller(options, stop).poll();
    const auto& settings = *status->settings;
    AccessReport report{settings.account, settings.version, status->transport, settings.log_bin};
    const auto add = [&](replication::Privilege privilege, const char* purpose) {
        const auto missing = status->missing_grants.find(privilege);
        report.checks.push_back({purpose, missing == status->missing_grants.end() ? "" : missing->second});
    };

    Connection connection(options, stop);
    add(ReplicaStatus, "read the replica status");
    if (settings.dialect.has_applier_tables && connection.query_value("SELECT @@performance_schema") == "1")
        add(PerformanceSchema, "see what the appliers are doing");
    add(Process, "see other accounts' threads");
    report.checks.push_back({"read column names and keys, for undo and repairs",
                             schema::sees_tables(connection)
                                 ? ""
                                 : fmt::format("GRANT SELECT ON *.* /* or on each schema */ TO {};",
                                               sql_account(settings.account))});
    if (settings.log_bin) {
        add(BinlogStatus, "read the binlog's position and files");
        add(ReplicaList, "list the replicas");
        report.checks.push_back({"read the binlog's events",
                                 may_dump(connection) ? ""
                                                      : fmt::format("GRANT REPLICATION SLAVE ON *.* TO {};",
                                                                    sql_account(settings.account))});
    }
    return report;
}

} // namespace relaylens::mysql
