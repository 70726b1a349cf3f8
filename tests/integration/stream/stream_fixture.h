#pragma once

#include "app/demo/sandbox.h"
#include "models/topology/server_status.h"
#include "tests/support/flavours.h"
#include "tests/support/home.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace relaylens::test {

/// Tests share two servers of each flavour. Each test gets a new schema and a new binlog file.
class StreamFixture : public testing::TestWithParam<demo::Flavour> {
protected:
    void SetUp() override;

    bool mariadb() const { return GetParam() == demo::Flavour::Mariadb; }
    demo::Server& server() const;
    /// It has no GTIDs (but on MariaDB) and nothing to do with the first.
    demo::Server& other_server() const;
    /// Runs statements in this test's schema, and returns where the log ended before them.
    replication::LogPosition run(const std::string& sql) const;
    /// The GTID of the first server's latest transaction.
    std::string last_gtid() const;

    /// Runs `relaylens events` as the monitor account.
    ProcessResult events(std::vector<std::string> arguments) const;
    Launch events_launch(std::vector<std::string> arguments) const;
    /// Of each line of `events --format json`: the row after, else the row before, else the statement.
    static std::vector<std::string> changes_in(const std::string& json_lines);
    /// The same from a run that must succeed.
    std::vector<std::string> changes(std::vector<std::string> arguments) const;

    std::string schema;
    /// The start of this test's binlog file.
    replication::LogPosition start;
    Home home;
};

/// Those under test, without 8.0 and 9.6 if 8.4 is there to stand for them.
std::vector<demo::Flavour> one_flavour_per_family();

} // namespace relaylens::test

/// For tests that spend seconds waiting.
#define RELAYLENS_ON_EACH_FAMILY(Suite)                                                                      \
    INSTANTIATE_TEST_SUITE_P(                                                                                \
        On, Suite, testing::ValuesIn(relaylens::test::one_flavour_per_family()),                             \
        [](const auto& instance) { return relaylens::test::test_name_of(instance.param); })
