#include "tests/integration/recovery/support/testbed.h"

#include "models/platform/io/files.h"

#include <fmt/format.h>

namespace relaylens::test::undo {

Testbed::Testbed(demo::Flavour flavour)
    : servers_(
          sandbox_.start_all({{.flavour = flavour}, {.flavour = flavour, .gtids = false, .log_bin = false}})),
      subject(*servers_.front()), oracle(*servers_.back()) {
    for (const auto* user : {reader, runner})
        replace_file(option_file(user), demo::option_file_text(server().create_account(user)));
}

LogEnd Testbed::log_end() const {
    auto& connection = subject.connection();
    const bool mariadb = flavour() == demo::Flavour::Mariadb;
    const bool renamed = flavour() == demo::Flavour::Mysql84 || flavour() == demo::Flavour::Mysql96;
    const auto status =
        connection.query(renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS").rows.at(0);
    const auto gtids = mariadb ? connection.query_value("SELECT @@gtid_binlog_pos") : *status.back();
    return {*status[0] + ":" + *status[1],
            gtids.substr(0, (mariadb ? gtids.rfind('-') : gtids.find(':')) + 1),
            std::stoull(gtids.substr(gtids.find_last_of(":-") + 1))};
}

void Testbed::reset() {
    subject.reset();
    oracle.reset();
    for (const auto& variable : std::exchange(changed_defaults_, {}))
        administer(fmt::format("SET GLOBAL {0} = @old_{0}", variable));
    administer(fmt::format("REVOKE ALL, GRANT OPTION FROM {}, {}", reader, runner));
    purge_logs();
    transcript = fmt::format("CREATE USER {}, {};\n{};\n", reader, runner, session_settings);
}

void Testbed::administer(const std::string& sql) {
    transcript += sql + ";\n";
    subject.connection().query(sql);
}

void Testbed::set_default(const std::string& variable, const std::string& value) {
    subject.connection().query(fmt::format("SET @old_{0} = @@GLOBAL.{0}", variable));
    changed_defaults_.push_back(variable);
    administer(fmt::format("SET GLOBAL {} = {}", variable, value));
}

void Testbed::purge_logs() {
    administer("FLUSH BINARY LOGS");
    administer(fmt::format("PURGE BINARY LOGS TO '{}'", server().binlog_files().back().filename().string()));
}

} // namespace relaylens::test::undo
