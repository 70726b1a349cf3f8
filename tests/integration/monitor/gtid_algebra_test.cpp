#include "app/demo/sandbox.h"
#include "models/gtid/gtid_set.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

namespace relaylens::gtid {
namespace {

/// Unordered, overlapping and in mixed case, as people write sets.
std::string random_set(std::mt19937& random) {
    const std::array uuids{"3e11fa47-71ca-11e1-9e33-c80aa9429562", "3E11FA47-71CA-11E1-9E33-C80AA9429563",
                           "00000000-0000-0000-0000-0000000000ff"};
    const std::array tags{"", "", ":a", ":A1", ":_x", ":zeta"};
    std::string text;
    for (auto parts = random() % 5; parts > 0; --parts) {
        text += fmt::format("{}{}", text.empty() ? "" : ", ", uuids.at(random() % uuids.size()));
        for (auto intervals = 1 + random() % 4; intervals > 0; --intervals) {
            const auto first = 1 + random() % 20;
            text += fmt::format("{}:{}-{}", tags.at(random() % tags.size()), first, first + random() % 6);
        }
    }
    return text;
}

TEST(GtidAlgebra, AgreesWithTheServer) {
    demo::Sandbox sandbox;
    const auto connection = sandbox.start().connect();
    std::mt19937 random(2027);
    for (int round = 0; round < 2000; ++round) {
        const auto left_text = random_set(random);
        const auto right_text = random_set(random);
        SCOPED_TRACE(fmt::format("{} and {}", left_text, right_text));
        auto answers =
            connection
                ->query(fmt::format(
                    "SELECT GTID_SUBTRACT('{0}', '{1}'), GTID_SUBTRACT('{0},{1}', ''), "
                    "GTID_SUBTRACT('{0}', GTID_SUBTRACT('{0}', '{1}')), GTID_SUBSET('{0}', '{1}'), "
                    "GTID_SUBSET('{0}', '{1},{0}')",
                    left_text, right_text))
                .rows.at(0);
        for (auto& answer : answers)
            std::erase(answer.value(), '\n');
        const auto left = GtidSet::parse(left_text);
        const auto right = GtidSet::parse(right_text);
        ASSERT_THAT(answers, testing::ElementsAre((left - right).text(), (left | right).text(),
                                                  (left & right).text(), right.contains(left) ? "1" : "0",
                                                  (right | left).contains(left) ? "1" : "0"));
    }
}

} // namespace
} // namespace relaylens::gtid
