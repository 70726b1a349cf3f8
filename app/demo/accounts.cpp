#include "app/demo/accounts.h"

#include <fmt/format.h>

#include <random>

namespace relaylens::demo {

std::string random_password() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

std::string Accounts::creation_script(Flavour flavour) const {
    std::string script = "SET sql_log_bin = 0;\n";
    const auto create = [&](const Account& account, std::string_view privileges,
                            std::string_view options = {}) {
        script +=
            fmt::format("CREATE USER '{0}'@'%' IDENTIFIED BY '{1}';\nGRANT {2} ON *.* TO '{0}'@'%' {3};\n",
                        account.user, account.password, privileges, options);
    };
    script += fmt::format("ALTER USER root@localhost IDENTIFIED BY '{}';\n", root.password);
    create(root, "ALL", "WITH GRANT OPTION");
    create(replication, "REPLICATION SLAVE");
    create(monitor,
           fmt::format("SELECT, PROCESS, REPLICATION CLIENT, REPLICATION SLAVE{}",
                       flavour == Flavour::Mariadb ? ", SLAVE MONITOR, REPLICATION MASTER ADMIN" : ""));
    script += fmt::format("ALTER USER '{}'@'%' WITH MAX_USER_CONNECTIONS 40;\n", monitor.user);
    return script;
}

std::string option_file_text(const Account& account) {
    return fmt::format("[client]\nuser={}\npassword={}\n", account.user, account.password);
}

} // namespace relaylens::demo
