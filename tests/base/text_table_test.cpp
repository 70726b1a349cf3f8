#include "models/base/text_table.h"

#include <gmock/gmock.h>

namespace relaylens {
namespace {

TEST(TextTables, LineUpByWhatATerminalShows) {
    TextTable table({{"TABLE"}, {"ROWS", TextTable::Align::Right}});
    table.add({"注文明細", "1"});
    table.add({"cafe\u0301", "22"});
    table.add({"\xff", "333"});
    EXPECT_THAT(table.lines(), testing::ElementsAre("TABLE     ROWS", "注文明細     1",
                                                    "cafe\u0301        22", "\\xff       333"));
}

} // namespace
} // namespace relaylens
