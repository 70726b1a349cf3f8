#pragma once

#include "app/demo/sandbox.h"
#include "tests/integration/recovery/support/database.h"
#include "tests/support/home.h"

namespace relaylens::test::undo {

/// Where a binlog ends.
struct LogEnd {
    std::string position;    ///< "bin.000002:154"
    std::string gtid_prefix; ///< "UUID:" or "0-1-"
    std::uint64_t last_gtid = 0;
};

/// Two servers of one flavour that serve trial after trial. Mistakes are made and undone on the subject.
/// The oracle runs everything else.
class Testbed {
    demo::Sandbox sandbox_;
    std::vector<demo::Server*> servers_;

public:
    /// The accounts that run Relaylens and its script.
    static constexpr auto reader = "relaylens";
    static constexpr auto runner = "dba";

    explicit Testbed(demo::Flavour flavour);

    Database subject;
    Database oracle;
    Home home;

    const demo::Server& server() const { return *servers_.front(); }
    demo::Flavour flavour() const { return server().flavour(); }
    std::filesystem::path option_file(std::string_view user) const { return home / user += ".cnf"; }
    LogEnd log_end() const;

    /// Leaves no table, grant, changed default or binlog of the last trial.
    void reset();
    /// Runs a statement on the subject alone. It must succeed.
    void administer(const std::string& sql);
    void set_default(const std::string& variable, const std::string& value);
    void purge_logs();

    /// All that has been done to the subject since `reset`, as SQL with comments.
    std::string transcript;

private:
    std::vector<std::string> changed_defaults_;
};

} // namespace relaylens::test::undo
