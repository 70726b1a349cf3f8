#include "models/log/place.h"

#include <gmock/gmock.h>

namespace relaylens::log {
namespace {

const WallTime now = parse_time("2027-01-01T12:00:00Z", {});

TEST(Place, IsReadAsPeopleTypeIt) {
    const std::vector<std::pair<std::string_view, std::string_view>> cases{
        {"2h", "2027-01-01T10:00:00.000Z"},
        {" 2027-01-01 14:00+02:00 ", "2027-01-01T12:00:00.000Z"},
        {"3E11FA47-71CA-11E1-9E33-C80AA9429562:23", "3e11fa47-71ca-11e1-9e33-c80aa9429562:23"},
        {"3e11fa47-71ca-11e1-9e33-c80aa9429562:Blue:1", "3e11fa47-71ca-11e1-9e33-c80aa9429562:blue:1"},
        {"0-1-42", "0-1-42"},
        {"/var/lib/mysql/bin.000042:6720", "bin.000042:6720"},
        {"bin.000042 : 5000000000", "bin.000042:5000000000"},
    };
    for (const auto& [typed, meant] : cases)
        EXPECT_EQ(place_text(parse_place(typed, now)), meant);
    for (const auto* time : {"2027-01-01", "2027-01-01 14:00", "yesterday 22:00"})
        EXPECT_TRUE(std::holds_alternative<WallTime>(parse_place(time, now))) << time;
    for (const auto* mistake : {"", "bin.000042", "bin.000042:x", "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5"})
        EXPECT_THROW(parse_place(mistake, now), UsageError) << mistake;
}

TEST(Place, OrdersLogNamesByTheirNumber) {
    EXPECT_TRUE(compare_log_names("bin.999999", "bin.1000000") < 0);
    EXPECT_TRUE(surely_precedes(FilePosition{"bin.000009", 900}, FilePosition{"bin.000010", 4}));
    EXPECT_FALSE(surely_precedes(FilePosition{"bin.000009", 4}, FilePosition{"relay.000010", 4}));
}

} // namespace
} // namespace relaylens::log
