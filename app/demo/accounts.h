#pragma once

#include "app/demo/installation.h"

namespace relaylens::demo {

struct Account {
    std::string user;
    std::string password;
};

std::string random_password();

/// The accounts that all servers of a sandbox share. Each is USER@'%'.
struct Accounts {
    Account root{"root", random_password()};
    /// Has what Relaylens asks for, and cannot write: replication status, binlogs, PROCESS and SELECT.
    Account monitor{"monitor", random_password()};
    Account replication{"replication", random_password()};

    /// A script for --init-file that creates them without writing to the binlog.
    std::string creation_script(Flavour flavour) const;
};

/// The text of a MySQL option file that logs in as `account`.
std::string option_file_text(const Account& account);

} // namespace relaylens::demo
