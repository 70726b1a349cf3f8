#include "models/mysql/probe/status_results.h"

#include <gmock/gmock.h>

namespace relaylens::mysql {
namespace {

// Which worker's error the status reports is a race, so a real server cannot be made to show this.
TEST(Workers, NameTheErrorThatMadeTheOthersGiveUp) {
    Answers answers;
    answers.status.channels.push_back({.applier_error = {3030, "gave up"}});
    read_workers({.rows = {{"", "3030", "gave up", ""},
                           {"", "1062", "duplicate", ""},
                           {"", "3030", "gave up", ""},
                           {"", "0", "", ""}}},
                 answers);
    EXPECT_EQ(answers.status.channels.front().applier_error.code, 1062U);
    EXPECT_EQ(answers.status.channels.front().applier_error.message, "duplicate");
}

} // namespace
} // namespace relaylens::mysql
