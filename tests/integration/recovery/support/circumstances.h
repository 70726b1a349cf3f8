#pragma once

#include "tests/integration/recovery/support/expectations.h"
#include "tests/integration/recovery/support/testbed.h"

namespace relaylens::test::undo {

enum class Source { Server, FilesAndServer, FilesAlone };

/// How Relaylens and its script are run, and by whom.
struct Circumstances {
    Source source = Source::Server;
    /// Whether the log that Relaylens is given goes on after the mistake.
    bool has_later_log = true;
    bool names_in_log = false;
    ConflictPolicy policy = ConflictPolicy::Refuse;

    bool reader_replicates = true;
    std::set<std::string> readable_schemas;

    bool runner_is_root = true;
    /// Global SELECT, and TRIGGER.
    bool runner_sees_all = true;
    bool runner_may_write = true;
    std::vector<std::string> client_options;

    /// Whether Relaylens can read the DDL that comes before the script is written.
    bool sees_later_ddl() const { return has_later_log || source == Source::FilesAndServer; }
};

/// Draws them, and gives the subject the grants and defaults that go with them.
Circumstances arrange_circumstances(Dice& dice, Testbed& testbed);

} // namespace relaylens::test::undo
