#pragma once

#include "tests/integration/oracle/oracle.h"

#include <gmock/gmock.h>

namespace relaylens::test {

inline void expect_refusal(const ProcessResult& result, const std::string& cause) {
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.output, "");
    EXPECT_THAT(result.errors, testing::AllOf(testing::HasSubstr(cause), testing::HasSubstr("At bin.0")));
}

class ScriptFixture : public testing::TestWithParam<demo::Flavour> {
protected:
    /// Runs it in the schema `s`, which is emptied first.
    void given(const std::string& sql) {
        setup_ = sql;
        bench.reset_schema("s");
        bench.run(in_schema + sql);
    }
    Logs log(const std::string& sql) const { return bench.log(in_schema + sql); }
    std::string dump() const { return dump_of(bench.connection(), "s"); }

    void expect_replayed(const std::string& sql) {
        const auto logs = log(sql);
        const auto changed = dump();
        const auto script = bench.output(logs, "sql");
        given(setup_);
        ASSERT_NE(dump(), changed);
        bench.run(script);
        EXPECT_TRUE(same_dump(dump(), changed)) << script;
    }

    void expect_undone(const std::string& sql, const std::vector<std::string>& options = {}) const {
        const auto before = dump();
        const auto logs = log(sql);
        ASSERT_NE(dump(), before);
        bench.run(bench.output(logs, "undo-sql", options));
        EXPECT_TRUE(same_dump(dump(), before));
    }

    void expect_undone_and_replayed(const std::string& sql) {
        expect_undone(sql);
        given(setup_);
        expect_replayed(sql);
    }

    /// However it is run, it ends in an error that has `reason`.
    void expect_changes_nothing(const std::string& script, const std::string& reason,
                                const std::vector<std::string>& login = {}) const {
        const auto before = dump();
        for (const char* mode : {"--skip-force", "--force"}) {
            auto options = login;
            options.emplace_back(mode);
            EXPECT_THAT(bench.feed(script, options).errors, testing::HasSubstr(reason)) << mode << '\n'
                                                                                        << script;
            EXPECT_TRUE(same_dump(dump(), before)) << mode << '\n' << script;
        }
    }

    const std::string in_schema = "SET NAMES utf8mb4; USE s;\n";
    Workbench bench{GetParam()};

    std::string setup_;
};

inline const std::string plain_table =
    "CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 1), (2, 2);";

} // namespace relaylens::test
