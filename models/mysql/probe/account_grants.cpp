#include "models/mysql/probe/account_grants.h"

#include "models/base/sql_quoting.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace relaylens::mysql {
namespace {

using readiness::AccountName;
using replication::RoleKind;

std::vector<std::string> first_column(const Result& result) {
    std::vector<std::string> cells;
    cells.reserve(result.rows.size());
    for (const auto& row : result.rows)
        cells.push_back(row.at(0).value_or(""));
    return cells;
}

std::string quoted_account(std::string_view user, std::string_view host) {
    return sql_name(user) + '@' + sql_name(host);
}

/// Compared as bytes, so that no character of the text can clash with the column's character set.
std::string column_is(std::string_view column, std::string_view text) {
    return fmt::format("CAST({} AS BINARY) = CAST({} AS BINARY)", column, sql_string(text));
}

/// The roles that MySQL 8 activates when the account logs in.
std::set<std::string> roles_at_login(Connection& connection, const AccountName& account) {
    const auto results = connection.query_all(
        fmt::format("SELECT from_user, from_host FROM mysql.role_edges WHERE {} AND {};"
                    "SELECT default_role_user, default_role_host FROM mysql.default_roles WHERE {} AND {};"
                    "SELECT @@mandatory_roles, @@activate_all_roles_on_login;"
                    "SHOW GLOBAL VARIABLES WHERE Variable_name = 'activate_mandatory_roles' AND Value = 'ON'",
                    column_is("to_user", account.user), column_is("to_host", *account.host),
                    column_is("user", account.user), column_is("host", *account.host)));
    const auto& variables = results.at(2).rows.at(0);
    const auto mandatory = variables.at(0).value_or("");
    std::set<std::string> granted;
    for (const auto text : split(mandatory, ',')) {
        const auto role = AccountName::parse(text);
        granted.insert(quoted_account(role.user, role.host.value_or("%")));
    }
    auto active = results.at(3).rows.empty() ? std::set<std::string>() : granted;
    for (const auto& row : results[0].rows)
        granted.insert(quoted_account(*row.at(0), *row.at(1)));
    if (variables.at(1) == "1")
        return granted;
    for (const auto& row : results[1].rows) {
        if (auto role = quoted_account(*row.at(0), *row.at(1)); granted.contains(role))
            active.insert(std::move(role));
    }
    return active;
}

readiness::AccountGrants grants_of(Connection& connection, const AccountName& account) {
    const auto& dialect = connection.dialect();
    const auto is_it = column_is("user", account.user) + " AND " + column_is("host", *account.host);
    auto show = "SHOW GRANTS FOR " + quoted_account(account.user, *account.host);
    const auto is_locked = fmt::format("{} WHERE {}", dialect.queries.is_account_locked, is_it);
    if (dialect.roles == RoleKind::Name) {
        // A role's grants include those of its own roles.
        for (const auto& role :
             first_column(connection.query("SELECT user FROM mysql.user WHERE is_role = 'Y' AND (user = "
                                           "'PUBLIC' OR CAST(user AS BINARY) IN "
                                           "(SELECT CAST(default_role AS BINARY) FROM mysql.user WHERE " +
                                           is_it + "))")))
            show += ";SHOW GRANTS FOR " + (role == "PUBLIC" ? role : sql_name(role));
    } else if (dialect.roles == RoleKind::Account) {
        if (const auto roles = roles_at_login(connection, account); !roles.empty())
            show += fmt::format(" USING {}", fmt::join(roles, ", "));
    }
    readiness::AccountGrants grants{
        .name = account,
        .locked = connection.query_value(is_locked) == "1",
        .password_expired =
            connection.query_value("SELECT password_expired = 'Y' FROM mysql.user WHERE " + is_it) == "1"};
    for (const auto& result : connection.query_all(show))
        grants.grants.append_range(first_column(result));
    return grants;
}

} // namespace

std::vector<readiness::AccountGrants> read_grants(Connection& connection, const AccountName& name) {
    try {
        const auto hosts = first_column(connection.query(
            fmt::format("SELECT host FROM mysql.user WHERE {}{} ORDER BY host", column_is("user", name.user),
                        connection.dialect().roles == RoleKind::Name ? " AND is_role = 'N'" : "")));
        std::vector<readiness::AccountGrants> accounts;
        for (const auto& host : hosts_meant(name, hosts))
            accounts.push_back(grants_of(connection, {name.user, host}));
        return accounts;
    } catch (const ServerError& error) {
        if (!error.access_denied())
            throw;
        const auto current = connection.query_value("SELECT CURRENT_USER()");
        const auto at = current.rfind('@');
        const AccountName own{current.substr(0, at), current.substr(at + 1)};
        if (name.user != own.user || (name.host && name.host != own.host))
            throw;
        return {{own, first_column(connection.query("SHOW GRANTS"))}};
    }
}

} // namespace relaylens::mysql
