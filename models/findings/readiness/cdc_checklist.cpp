#include "models/base/sql_quoting.h"
#include "models/base/text.h"
#include "models/findings/readiness/checklist.h"
#include "models/findings/readiness/rule.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

namespace relaylens::readiness {
namespace {

constexpr std::array<std::string_view, 5> cdc_privileges{"SELECT", "RELOAD", "SHOW DATABASES",
                                                         "REPLICATION SLAVE", "REPLICATION CLIENT"};

std::optional<Reading> read_server_id(const Subject& subject) {
    const auto id = subject.status.server_id;
    Reading reading{"server_id", std::to_string(id), "other than 0", id != 0};
    if (id == 0)
        reading.repair = set_variable(subject.settings, "server_id", free_server_id(subject));
    return reading;
}

std::optional<Reading> read_tls_offer(const Subject& subject) {
    if (offers_tls(subject.status))
        return Reading{"TLS", "on offer", "on offer", true};
    return Reading{
        "TLS",
        "not on offer",
        "on offer",
        false,
        set_at_restart(subject.settings, "ssl_cert", "server-cert.pem") +
            set_at_restart(subject.settings, "ssl_key", "server-key.pem") +
            (value_of(subject.settings, "tls_version") == ""
                 ? set_at_restart(subject.settings, "tls_version", "TLSv1.2")
                 : RepairSteps()),
        "Put a certificate and its key in the data folder under these names, and remove skip-ssl."};
}

constexpr Rule server_id_rule{code::server_id, Rule::Of::Server, read_server_id,
                              "A server with id 0 refuses to send its binlog."};
constexpr Rule tls_rule{code::tls, Rule::Of::Server, read_tls_offer,
                        "Without it every changed row crosses the network in the clear, and hosted CDC "
                        "services refuse to connect."};

struct HeldPrivileges {
    std::vector<std::string_view> lacking;
    bool selects_some = false; ///< It has SELECT on some schemas or tables, but not on all.
};

HeldPrivileges privileges_in(std::span<const std::string> grants) {
    std::set<std::string_view> global;
    bool partly_granted = false;
    bool partly_revoked = false;
    for (const std::string_view grant : grants) {
        // A grant of a role begins with its quoted name, which may hold any words.
        const auto list = grant.substr(grant.find(' ') + 1);
        const auto on = list.find(" ON ");
        if (on == std::string_view::npos || list.starts_with('`') || list.starts_with('\''))
            continue;
        // What follows a bracket names columns.
        const auto bracket = list.find('(');
        const auto names = split(list.substr(0, std::min(on, bracket)), ',');
        const bool selects =
            std::ranges::contains(names, "SELECT") || std::ranges::contains(names, "ALL PRIVILEGES");
        if (grant.starts_with("REVOKE "))
            partly_revoked |= selects;
        else if (bracket > on && list.substr(on).starts_with(" ON *.* TO "))
            global.insert(names.begin(), names.end());
        else
            partly_granted |= selects;
    }
    // MariaDB's name for it since 10.5.
    if (global.contains("BINLOG MONITOR"))
        global.insert("REPLICATION CLIENT");
    HeldPrivileges held;
    for (const auto privilege : cdc_privileges) {
        const bool granted = global.contains(privilege) || global.contains("ALL PRIVILEGES");
        if (privilege == "SELECT" && (granted ? partly_revoked : partly_granted))
            held.selects_some = true;
        if (!granted || (privilege == "SELECT" && partly_revoked))
            held.lacking.push_back(privilege);
    }
    return held;
}

/// A client that stops at an error would leave super_read_only off, so what could fail is ruled out first.
/// Outside a stored program, the only way to an error with our own text is a value that is not allowed.
RepairSteps despite_super_read_only(const AccountName& account, const RepairSteps& change) {
    const auto may_grant = fmt::format(
        "(SELECT COUNT(*) FROM information_schema.USER_PRIVILEGES WHERE CAST(REPLACE(GRANTEE, '''', '') AS "
        "BINARY) = CAST(CURRENT_USER() AS BINARY) AND IS_GRANTABLE = 'YES' AND PRIVILEGE_TYPE IN ('SUPER', "
        "'CREATE USER', '{}')) = {}",
        fmt::join(cdc_privileges, "', '"), cdc_privileges.size() + 2);
    return statements(fmt::format(
               "SET @rl_lift = @@super_read_only;\nSET sql_warnings = IF({} AND EXISTS (SELECT 1 FROM "
               "mysql.user WHERE User = {} AND Host = {}), IF(@@sql_warnings, 'ON', 'OFF'), "
               "'Nothing was changed. That account is gone, or yours lacks SUPER, CREATE USER or "
               "the right to grant.');\nSET GLOBAL super_read_only = OFF;",
               may_grant, sql_string(account.user), sql_string(account.host.value_or("%")))) +
           change + statements("SET GLOBAL super_read_only = @rl_lift;");
}

/// Logged on a replica the statement would be errant, and it would stop a replica that lacks the account.
RepairSteps account_change(const Subject& subject, const CdcGrants& grants, const AccountName& account,
                           const RepairSteps& change) {
    const auto lacks_account = [&](const auto& entry) {
        const auto& [key, theirs] = entry;
        return subject.graph.contains(key) && subject.graph.feeds(subject.server, subject.graph.at(key)) &&
               theirs.problem.empty() &&
               !std::ranges::contains(theirs.accounts, account, &AccountGrants::name);
    };
    auto repair = change;
    if (!subject.server.channels.empty() || std::ranges::any_of(grants.servers, lacks_account))
        repair = statements("SET sql_log_bin = 0;") + repair + statements("SET sql_log_bin = 1;");
    if (subject.status.super_read_only)
        repair = despite_super_read_only(account, repair);
    return repair;
}

Check grants_line(const Server& server) {
    auto line = line_about(server, code::cdc_grants);
    line.wanted = fmt::to_string(fmt::join(cdc_privileges, ", "));
    line.why =
        "The tool copies the tables under a brief lock, notes the binlog's position and then reads from "
        "there. Roles count only if they are active at login.";
    return line;
}

Check account_line(const Subject& subject, const CdcGrants& grants, const AccountGrants& account) {
    const auto [lacking, selects_some] = privileges_in(account.grants);
    const auto name = account.name.text();
    auto line = grants_line(subject.server);
    std::vector<std::string> faults;
    RepairSteps change;
    if (account.locked) {
        faults.emplace_back("is locked");
        change = statements(fmt::format("ALTER USER {} ACCOUNT UNLOCK;", name));
    }
    const bool only_narrow = selects_some && lacking.size() == 1;
    if (account.password_expired) {
        faults.emplace_back("has an expired password");
        line.why += " Give it a new password with ALTER USER.";
    }
    if (!lacking.empty()) {
        faults.push_back(only_narrow ? "has SELECT on only some schemas or tables"
                                     : fmt::format("lacks {}", fmt::join(lacking, ", ")));
        change += statements(fmt::format("GRANT {} ON *.* TO {};", fmt::join(lacking, ", "), name));
    }
    line.result = faults.empty()                      ? CheckResult::Pass
                  : only_narrow && faults.size() == 1 ? CheckResult::Warn
                                                      : CheckResult::Fail;
    line.found = faults.empty() ? "has all five privileges" : fmt::to_string(fmt::join(faults, " and "));
    line.summary = fmt::format("On {}, {} {}.", subject.server.name, name, line.found);
    return change.empty() ? line : with_repair(line, account_change(subject, grants, account.name, change));
}

void add_grants_lines(const Subject& subject, const CdcGrants& grants, std::vector<Check>& lines) {
    const auto found = grants.servers.find(subject.server.key);
    if (found == grants.servers.end())
        return;
    const auto& read = found->second;
    for (const auto& account : read.accounts)
        lines.push_back(account_line(subject, grants, account));
    if (!read.accounts.empty())
        return;
    auto line = grants_line(subject.server);
    if (read.problem.empty()) {
        line.result = CheckResult::Fail;
        line.found = "no such account";
        line.summary = fmt::format("{} has no account {}.", subject.server.name, grants.account.text());
        line.why += " Check its spelling, letter case included, or create it and check again for the GRANT.";
    } else {
        line.found = "unknown";
        line.summary = fmt::format("The grants of {} on {} cannot be read: {}", grants.account.text(),
                                   subject.server.name, read.problem);
        if (read.denied)
            line.why += fmt::format(" To read them, check as that account, or give {} SELECT on mysql.*.",
                                    sql_account(subject.settings.account));
    }
    lines.push_back(std::move(line));
}

Check stall_line(const Server& server) {
    auto line = line_about(server, fact::CommitsStalled::code);
    line.result = CheckResult::Fail;
    line.found = "stalled";
    line.wanted = "a binlog that is written";
    line.summary = fmt::format("{} answers, but cannot write its binlog.", server.name);
    line.why = "A tool that asks for the binlog's position waits with the commits. Check the free space on "
               "the binlog's disk.";
    return line;
}

} // namespace

Checklist cdc_checklist(const Snapshot& snapshot, const CdcGrants& grants) {
    using enum CheckResult;
    const std::array rules{std::pair(&server_id_rule, Fail),
                           std::pair(&rule_named(code::log_bin), Fail),
                           std::pair(&rule_named(code::binlog_format), Fail),
                           std::pair(&rule_named(code::binlog_row_image), Fail),
                           std::pair(&rule_named(code::binlog_row_value_options), Fail),
                           std::pair(&rule_named(code::log_replica_updates), Fail),
                           std::pair(&rule_named(code::binlog_retention), Warn),
                           std::pair(&rule_named(code::gtid_mode), Warn),
                           std::pair(&tls_rule, Warn)};
    const Graph graph(snapshot.servers);
    Checklist checklist;
    for (const auto& server : snapshot.servers) {
        if (!is_monitored(server) || server.alias_of)
            continue;
        if (auto line = unread(server))
            checklist.lines.push_back(std::move(*line));
        if (!is_answering(server))
            continue;
        if (server.status->binlog_stalled_for)
            checklist.lines.push_back(stall_line(server));
        for (const auto& [rule, unmet] : rules)
            apply_rule(*rule, server, graph, unmet, checklist.lines);
        apply_rule(rule_named(code::replication_filters), server, graph, Warn, checklist.lines,
                   Passing::Omitted);
        add_grants_lines({server, graph}, grants, checklist.lines);
    }
    return checklist;
}

} // namespace relaylens::readiness
