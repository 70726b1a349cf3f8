#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::readiness {

struct AccountName {
    std::string user;
    std::optional<std::string> host; ///< Empty for every account of that user.

    /// Reads debezium, debezium@10.0.0.%, 'debezium'@'%' and the like. Throws UsageError.
    static AccountName parse(std::string_view typed);
    /// As GRANT spells it.
    std::string text() const;
    bool operator==(const AccountName&) const = default;
};

/// Those of a user's `hosts` that `name` stands for: the one that it spells, else the one that the server
/// would pick for a login from there.
std::vector<std::string> hosts_meant(const AccountName& name, std::vector<std::string> hosts);

struct AccountGrants {
    AccountName name;
    /// As SHOW GRANTS prints them, with those of the roles that are active at login.
    std::vector<std::string> grants;
    bool locked = false;
    bool password_expired = false;
};

struct ServerGrants {
    std::vector<AccountGrants> accounts; ///< Empty if there is no such account.
    std::string problem;                 ///< Why they could not be read.
    bool denied = false;                 ///< The problem is a privilege that our own account lacks.
};

/// What each server says of the account that a CDC tool logs in with.
struct CdcGrants {
    AccountName account;
    std::map<replication::ServerKey, ServerGrants> servers;
};

} // namespace relaylens::readiness
