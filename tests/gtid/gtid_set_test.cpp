#include "models/gtid/gtid_set.h"

#include "models/base/error.h"
#include "models/gtid/mariadb_gtid.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

namespace relaylens::gtid {
namespace {

const std::string a = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
const std::string b = "7c1e0000-0000-0000-0000-0000000009ab";

TEST(GtidSet, ReadsWhatPeopleWrite) {
    const std::pair<std::string, std::string> cases[] = {
        {"", ""},
        {a, ""},
        {a + ":1-5:6:9", a + ":1-6:9"},
        {a + ":9:1-3:2-4", a + ":1-4:9"},
        {" " + b + ":2,\r\n" + a + " : 1 - 3 ,", a + ":1-3," + b + ":2"},
        {a + ":1,\\n" + b + ":2", a + ":1," + b + ":2"},
        {"3E11FA4771CA11E19E33C80AA9429562:7", a + ":7"},
        {a + ":Zeta:1:_x:2," + a + ":5", a + ":5:_x:2:zeta:1"},
    };
    for (const auto& [written, expected] : cases)
        EXPECT_EQ(GtidSet::parse(written).text(), expected) << written;
}

TEST(GtidSet, NamesThePartThatIsWrong) {
    const std::pair<std::string, std::string> cases[] = {
        {"db1:5", "db1"},
        {a + ":0", "\"0\""},
        {a + ":5-3", "5-3"},
        {a + ":1x:1", "1x"},
        {a + ":a b:1", "a b"},
        {a + ":9223372036854775807", "922"},
        {a + ':' + std::string(33, 't') + ":1", "ttt"},
    };
    for (const auto& [written, part] : cases)
        EXPECT_THAT([&] { GtidSet::parse(written); },
                    testing::ThrowsMessage<UsageError>(testing::HasSubstr(part)));
}

using Members = std::set<Gtid>;

GtidSet set_of(const Members& members) {
    GtidSet set;
    for (const auto& gtid : members)
        set.add(gtid);
    return set;
}

std::pair<GtidSet, Members> random_set(std::mt19937& random) {
    GtidSet set;
    Members members;
    for (auto intervals = random() % 12; intervals > 0; --intervals) {
        const Origin origin{*Uuid::parse(random() % 2 ? a : b), random() % 3 ? "" : "blue"};
        const auto first = static_cast<std::int64_t>(1 + random() % 25);
        const auto last = first + static_cast<std::int64_t>(random() % 6);
        set.add(origin, {first, last});
        for (auto number = first; number <= last; ++number)
            members.insert({origin, number});
    }
    return {set, members};
}

TEST(GtidSet, AgreesWithASetOfSingleTransactions) {
    std::mt19937 random(1);
    for (int round = 0; round < 1000; ++round) {
        const auto [left, left_members] = random_set(random);
        const auto [right, right_members] = random_set(random);
        SCOPED_TRACE(left.text() + " and " + right.text());
        Members either, both, only_left;
        std::ranges::set_union(left_members, right_members, std::inserter(either, either.end()));
        std::ranges::set_intersection(left_members, right_members, std::inserter(both, both.end()));
        std::ranges::set_difference(left_members, right_members, std::inserter(only_left, only_left.end()));

        ASSERT_EQ(left, set_of(left_members));
        ASSERT_EQ(left | right, set_of(either));
        ASSERT_EQ(left & right, set_of(both));
        ASSERT_EQ(left - right, set_of(only_left));
        ASSERT_EQ(right.contains(left), only_left.empty());
        ASSERT_EQ(left.count(), left_members.size());
        ASSERT_EQ(GtidSet::parse(left.text()), left);
        ASSERT_TRUE((left | left.holes()).holes().empty());
        ASSERT_TRUE((left & left.holes()).empty());
        for (const auto& gtid : right_members)
            ASSERT_EQ(left.contains(gtid), left_members.contains(gtid));
    }
}

TEST(MariadbPosition, KnowsHowFarEachDomainHasCome) {
    const auto replica = MariadbPosition::parse("1-2-7, 0-1-40");
    EXPECT_EQ(replica.text(), "0-1-40,1-2-7");
    EXPECT_EQ(MariadbPosition::parse("0-1-42,0-3-10,1-2-5").sequence_in(0), 42U);
    EXPECT_EQ(replica.sequence_in(2), 0U);
    EXPECT_THROW(MariadbPosition::parse("0-1"), UsageError);
}

} // namespace
} // namespace relaylens::gtid
