#include "models/platform/io/files.h"
#include "tests/integration/oracle/oracle.h"
#include "tests/support/flavours.h"

#include <gmock/gmock.h>

namespace relaylens::test {
namespace {

using testing::HasSubstr;

/// A file of `cases/` on one of the servers that its "-- servers:" line names.
struct Case {
    std::string name;
    demo::Flavour flavour;
    Names names;

    std::string sql() const { return read_file(std::filesystem::path(RELAYLENS_CASES) / (name + ".sql")); }
    std::string schema() const { return "c_" + name; }

    friend std::ostream& operator<<(std::ostream& out, const Case& shown) {
        return out << test_name_of(shown.flavour) << '_' << shown.name
                   << (shown.names == Names::FromLog ? "_logged_names" : "");
    }
};

std::vector<Case> all_cases() {
    std::set<std::string> names;
    for (const auto& file : std::filesystem::directory_iterator(RELAYLENS_CASES))
        names.insert(file.path().stem());
    std::vector<Case> cases;
    for (const auto flavour : flavours_under_test()) {
        for (const auto& name : names) {
            for (const auto source : name_sources_of(flavour)) {
                const Case candidate{name, flavour, source};
                const auto sql = candidate.sql();
                const auto servers =
                    split(std::string_view(sql).substr(sql.find("-- servers:")), '\n').front();
                const bool needs_schema = sql.contains("only the schema tells");
                if (servers.contains(demo::name_of(flavour)) && !(needs_schema && source == Names::FromLog))
                    cases.push_back(candidate);
            }
        }
    }
    return cases;
}

class Cases : public testing::TestWithParam<Case> {};

TEST_P(Cases, DecodeReplayAndUndoAsSelectSays) {
    const auto& tried = GetParam();
    const Workbench bench(tried.flavour, tried.names);
    const auto drop = [&] { bench.connection().query("DROP DATABASE IF EXISTS " + tried.schema()); };
    drop();
    const auto logs = bench.log(tried.sql());

    if (tried.name == "schema_drift" && tried.names == Names::FromServer) {
        const auto json = bench.output(logs, "json");
        const auto lines = split(json, '\n');
        EXPECT_THAT(lines.at(2), HasSubstr(R"("after":{"@1":1,"@2":10,"@3":100,"@4":1})"));
        EXPECT_THAT(lines.back(), HasSubstr(R"("after":{"id":4,"w":"given","b":4000000400,"e":"y"})"));
        const auto refused = bench.events(logs, "sql");
        EXPECT_EQ(refused.status, 1);
        EXPECT_EQ(refused.output, "");
        return;
    }

    // The ALTERs there change values without logging rows, so only a server can follow them.
    if (tried.name != "schema_drift") {
        const bool asks = tried.names == Names::FromServer;
        const auto json = asks ? bench.events(logs, "json") : bench.events_alone(logs, "json");
        expect_json_matches_select(bench.connection(), tried.schema(), output_of(json), asks);
    }

    // With a server to ask, a script is the same wherever the names come from.
    if (tried.names == Names::FromLog && tried.name != "schema_drift")
        return drop();

    const auto original = dump_of(bench.connection(), tried.schema());
    const auto script = bench.output(logs, "sql");
    drop();
    bench.run(script);
    EXPECT_TRUE(same_dump(dump_of(bench.connection(), tried.schema()), original));

    // A versioned table remembers its deletion.
    if (!tried.sql().contains("WITH SYSTEM VERSIONING"))
        expect_deletion_is_undone(bench, tried.schema());
    drop();
}

INSTANTIATE_TEST_SUITE_P(On, Cases, testing::ValuesIn(all_cases()), testing::PrintToStringParamName());

} // namespace
} // namespace relaylens::test
