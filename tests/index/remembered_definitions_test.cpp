#include "models/log/browse/remembered_definitions.h"

#include <gmock/gmock.h>

#include <functional>
#include <utility>

namespace relaylens::log {
namespace {

/// Cannot vouch for what was logged before position 1000.
class PartlyPurgedLog : public binlog::DefinitionSource {
public:
    Answer find(const binlog::Table&, const binlog::Transaction& transaction) override {
        if (const auto other_lane = std::exchange(meanwhile, {}))
            other_lane();
        if (transaction.position < 1000)
            return {.problem = "purged"};
        return {.definition = std::make_shared<const binlog::TableDefinition>()};
    }

    std::function<void()> meanwhile;
};

class Remembered : public testing::Test {
protected:
    bool has_definition(std::uint64_t table_id, const std::string& file, std::uint64_t position) {
        const binlog::Table table{.id = table_id, .schema = "shop", .name = "orders"};
        return definitions_.find(table, {.file = file, .position = position}).definition != nullptr;
    }

    std::shared_ptr<PartlyPurgedLog> source = std::make_shared<PartlyPurgedLog>();

private:
    RememberedDefinitions definitions_{source};
};

TEST_F(Remembered, ADefinitionServesOnlyItsFileAndTableId) {
    ASSERT_TRUE(has_definition(7, "bin.000002", 2000));
    EXPECT_TRUE(has_definition(7, "bin.000002", 500));
    EXPECT_FALSE(has_definition(6, "bin.000002", 500));
    EXPECT_FALSE(has_definition(7, "bin.000001", 500));
}

TEST_F(Remembered, ASlowerRefusalDoesNotDisplaceADefinition) {
    source->meanwhile = [&] { EXPECT_TRUE(has_definition(7, "bin.000002", 2000)); };
    EXPECT_TRUE(has_definition(7, "bin.000002", 500));
    EXPECT_TRUE(has_definition(7, "bin.000002", 2000));
}

} // namespace
} // namespace relaylens::log
