#include "models/base/text.h"
#include "models/history/stored_facts.h"
#include "models/history/stored_findings.h"
#include "models/platform/io/files.h"
#include "models/report/words/words.h"

#include <boost/mp11/algorithm.hpp>
#include <boost/pfr.hpp>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace relaylens::history {
namespace {

using namespace replication;
using namespace testing;

/// Gives every field a value that no other has, and every text of a server that `quote`.
struct Filler {
    std::string quote;
    unsigned last = 0;

    template <typename Value>
    void operator()(Value& value) {
        if constexpr (std::is_same_v<Value, bool>) {
            value = ++last % 2 == 0;
        } else if constexpr (std::is_enum_v<Value>) {
            value = Value{1};
        } else if constexpr (std::is_arithmetic_v<Value>) {
            value = ++last;
        } else if constexpr (std::is_same_v<Value, Duration>) {
            value = std::chrono::seconds(++last);
        } else if constexpr (std::is_same_v<Value, std::string>) {
            value = fmt::format("text{}", ++last);
        } else if constexpr (std::is_same_v<Value, ServerText>) {
            value.text = quote;
        } else if constexpr (std::is_same_v<Value, gtid::GtidSet>) {
            value = gtid::GtidSet::parse(fmt::format("3e11fa47-71ca-11e1-9e33-c80aa9429562:{}", ++last));
        } else if constexpr (std::is_same_v<Value, std::shared_ptr<const Diagnosis>>) {
            value = std::make_shared<const Diagnosis>(diagnosis_of(reason::Unreadable{{quote}}));
        } else if constexpr (requires { value.has_value(); }) {
            (*this)(value.emplace());
        } else if constexpr (requires { value.emplace_back(); }) {
            (*this)(value.emplace_back());
        } else {
            boost::pfr::for_each_field(value, *this);
        }
    }

    template <typename Variant>
    std::vector<Variant> one_of_each() {
        std::vector<Variant> all;
        boost::mp11::mp_for_each<Variant>([&](auto one) {
            (*this)(one);
            all.emplace_back(std::move(one));
        });
        return all;
    }
};

const auto status = std::make_shared<const ServerStatus>(ServerStatus{
    .settings = std::make_shared<const ServerSettings>(ServerSettings{.dialect = dialect_for("8.4.2")})});

std::vector<Finding> every_finding(const std::string& quote) {
    Filler filler{quote};
    RepairSteps steps;
    steps.append_range(filler.one_of_each<RepairStep>());
    std::vector<Finding> findings;
    for (auto& one : filler.one_of_each<Fact>())
        findings.push_back(finding_on({.name = "db2", .status = status}, nullptr, {"any"}, std::move(one),
                                      std::exchange(steps, {})));
    for (auto& one : filler.one_of_each<Reason>()) {
        Diagnosis diagnosis{std::move(one), Cause::Ddl, "a:1", {"shop.items"}};
        filler(diagnosis.standing);
        filler(diagnosis.blind_spots);
        filler(diagnosis.earlier);
        findings.push_back(lagging_finding({.name = "db2", .status = status},
                                           {.diagnosis = std::make_shared<const Diagnosis>(diagnosis)}));
    }
    return findings;
}

std::string all_that_is_shown(const Finding& finding) {
    const auto words = report::words_of(finding);
    return fmt::format("{} {} {} {}", words.summary, words.evidence, finding.details->repair.sql(),
                       option_file_of(finding.details->repair.steps));
}

TEST(StoredFacts, SayWhatTheLiveFindingSaid) {
    for (const Finding& live : every_finding("No values in here")) {
        FindingRow row = row_of(live);
        EXPECT_EQ(row.summary, report::words_of(live).summary);
        row.summary = row.evidence = row.repair_sql = "not read";
        EXPECT_EQ(all_that_is_shown(finding_from(live.code.name, row, status)), all_that_is_shown(live));
    }
}

TEST(StoredFacts, HoldNoValueThatAServerQuoted) {
    for (const Finding& live : every_finding("Duplicate entry 'secret' for key 'email'")) {
        const FindingRow row = row_of(live);
        EXPECT_THAT(row.facts + row.summary + row.evidence + row.repair_sql, Not(HasSubstr("secret")));
        EXPECT_THAT(report::words_of(live).summary, Not(HasSubstr("secret")));
    }
}

// The lines are as format 3 first wrote them. A struct or a field that has been renamed loses its part.
TEST(StoredFacts, OfFormat3AreReadWhole) {
    const std::string stored = read_file(FIXTURES "/facts3.jsonl");
    const auto lines = split(stored, '\n');
    ASSERT_GE(lines.size(), 40);
    for (const auto line : lines) {
        FindingDetails details;
        ASSERT_TRUE(parse_facts(std::string(line), details)) << line;
        const auto again = nlohmann::json::parse(facts_text(details)).flatten();
        const auto before = nlohmann::json::parse(line).flatten();
        for (const auto& [path, value] : before.items())
            EXPECT_EQ(again.value(path, nlohmann::json("lost")), value) << path;
    }
}

TEST(StoredFacts, OfALaterVersionShowTheirSentences) {
    const auto finding = finding_from(
        "not-yet-invented",
        {.summary = "Something new.", .repair_sql = "DO 1;", .facts = R"({"fact":{"NotYetInvented":{}}})"});
    EXPECT_EQ(finding.code.name, "not-yet-invented");
    EXPECT_EQ(report::words_of(finding).summary, "Something new.");
    EXPECT_THAT(finding.details->repair.steps, IsEmpty());
}

} // namespace
} // namespace relaylens::history
