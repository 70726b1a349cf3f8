#include "tests/integration/oracle/oracle.h"
#include "tests/integration/oracle/random_sql.h"
#include "tests/support/flavours.h"

#include <gmock/gmock.h>

namespace relaylens::test {
namespace {

/// RELAYLENS_TEST_SEEDS=100-500 searches further.
auto seeds() {
    const char* chosen = std::getenv("RELAYLENS_TEST_SEEDS");
    const auto bounds = split(chosen ? chosen : "1-4", '-');
    return std::views::iota(parse_number<unsigned>(bounds.front()).value(),
                            parse_number<unsigned>(bounds.back()).value() + 1);
}

void try_seed(demo::Flavour flavour, unsigned seed) {
    const auto sources = name_sources_of(flavour);
    const auto names = sources[seed % sources.size()];
    const Workbench bench(flavour, names);
    const auto dump = [&] { return dump_of(bench.connection(), "fuzz"); };
    RandomSql random(seed, flavour);
    const auto session =
        "SET NAMES utf8mb4, sql_mode = 'ALLOW_INVALID_DATES'; USE fuzz;\n" + random.logging_settings();
    const bool partial_images = seed % 4 == 0 || seed % 4 == 3;

    bench.reset_schema("fuzz");
    auto logs = bench.log(session + random.create_tables());
    const auto filled = dump();
    auto script = bench.output(logs, "sql");
    auto json = bench.output(logs, "json");

    logs = bench.log(session +
                     (partial_images
                          ? fmt::format("SET binlog_row_image = {};", seed % 4 == 0 ? "NOBLOB" : "MINIMAL")
                          : "") +
                     random.changes());
    const auto changed = dump();
    const auto changes = bench.output(logs, "sql");
    script += changes;
    json += bench.output(logs, "json");
    expect_json_matches_select(bench.connection(), "fuzz", json, true);

    if (!partial_images) {
        // With no conflict, each choice must give the same, though each has statements of its own.
        std::map<std::string, std::string> undos;
        for (const char* conflicts : {"refuse", "keep", "overwrite"})
            undos[conflicts] = bench.output(logs, "undo-sql", {"--conflicts", conflicts});
        for (const auto& [conflicts, undo] : undos) {
            bench.run(undo);
            EXPECT_TRUE(same_dump(dump(), filled)) << "after undo with " << conflicts;
            bench.run(changes);
        }
    }
    bench.reset_schema("fuzz");
    bench.run(script);
    EXPECT_TRUE(same_dump(dump(), changed)) << "after replay";
}

class RandomTables : public testing::TestWithParam<demo::Flavour> {};

TEST_P(RandomTables, DecodeReplayAndUndoAsSelectSays) {
    for (const auto seed : seeds()) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        EXPECT_NO_THROW(try_seed(GetParam(), seed));
    }
}

RELAYLENS_ON_EACH_FLAVOUR(RandomTables);

} // namespace
} // namespace relaylens::test
