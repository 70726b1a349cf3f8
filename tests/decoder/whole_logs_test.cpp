#include "models/base/text.h"
#include "models/log/index/indexed_source.h"
#include "models/log/index/log_session.h"
#include "tests/decoder/log_builder.h"
#include "tests/support/at_home.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>

namespace relaylens::test {
namespace {

using binlog::EventType;
using testing::FieldsAre;
using testing::HasSubstr;

/// Logs as a server leaves them: bin.00000N has transaction N, which inserts N.
class WholeLogs : public AtHome {
protected:
    static std::string name_of(unsigned number) { return fmt::format("bin.{:06}", number); }

    static LogBuilder begun(unsigned number) {
        const auto none = number_bytes(0, 8);
        const auto all_before = number_bytes(1, 8) + std::string(16, '\x11') + number_bytes(1, 8) +
                                number_bytes(1, 8) + number_bytes(number, 8);
        return LogBuilder().event(EventType::PreviousGtids, number == 1 ? none : all_before);
    }
    static std::string log(unsigned number) {
        return begun(number)
            .transaction(number)
            .event(EventType::Rotate, number_bytes(4, 8) + name_of(number + 1))
            .bytes();
    }
    static std::string compressed(const std::string& bytes, const std::string& program = "gzip") {
        return run_process({.program = program, .arguments = {"-c"}, .input = bytes}).output;
    }

    /// The exit status, the numbers inserted and standard error.
    ProcessResult events(std::vector<std::string> arguments, const std::string& input = {}) const {
        arguments.insert(arguments.begin(), {"events", "--format=json"});
        auto result = home.run(std::move(arguments), input);
        const std::string lines = std::exchange(result.output, {});
        for (const auto line : split(lines, '\n'))
            result.output += std::to_string(std::stoi(std::string(line.substr(line.rfind(':') + 1))));
        return result;
    }

    static std::unique_ptr<log::LogSession> browse(const std::filesystem::path& path) {
        auto session = log::browse_files({path});
        using Phase = log::SessionStatus::Phase;
        EXPECT_TRUE(wait_until([&] { return session->status().phase > Phase::Indexing; }));
        return session;
    }
};

class CompressedLogs : public WholeLogs,
                       public testing::WithParamInterface<std::pair<const char*, const char*>> {
protected:
    void SetUp() override {
        if (!find_on_path(GetParam().first))
            GTEST_SKIP() << GetParam().first << " is not installed";
    }
    static std::string packed(const std::string& bytes) { return compressed(bytes, GetParam().first); }
    std::string save(unsigned number, const std::string& bytes) const {
        return write("logs/" + name_of(number) + GetParam().second, bytes);
    }
};

TEST_P(CompressedLogs, AreReadWhereverPlainOnesAre) {
    const auto first = save(1, packed(log(1)));
    save(2, packed(log(2).substr(0, 100)) + packed(log(2).substr(100)));
    write("logs/bin.000003", log(3));
    write("logs/bin.index", "./bin.000001\n./bin.000002\n./bin.000003\n");
    write("logs/dump.sql.gz", compressed("SELECT 1"));
    for (const char* source : {"logs", "logs/bin.index"}) {
        EXPECT_THAT(events({source}), FieldsAre(0, "123", ""));
        EXPECT_THAT(events({source, "--to", "bin.000003:4"}), FieldsAre(0, "12", ""));
        EXPECT_THAT(events({source, "--from", "bin.000002:4"}), FieldsAre(0, "23", ""));
        EXPECT_THAT(events({source, "--from", "11111111-1111-1111-1111-111111111111:2"}),
                    FieldsAre(0, "23", ""));
    }
    EXPECT_THAT(events({first, "--follow", "--to", "bin.000003:4"}), FieldsAre(0, "12", ""));
    EXPECT_THAT(events({"-"}, packed(log(1)) + packed(log(2))), FieldsAre(0, "12", ""));
}

TEST_P(CompressedLogs, AreBrowsedAtRandom) {
    constexpr unsigned count = 5'000;
    LogBuilder many;
    for (unsigned number = 1; number < count; ++number)
        many.transaction(number);
    const std::size_t last_start = many.size();
    const auto session = browse(save(1, packed(many.transaction(count).bytes())));
    const auto index = session->index();
    ASSERT_EQ(index->bounds().size(), count);
    const auto last = index->find(log::TransactionNumber{count - 1})->record;
    log::Block block;
    log::StoredEvents(*index).read({last.address, last.end()}, block);
    EXPECT_EQ(block.file, "bin.000001");
    EXPECT_EQ(block.bytes.view(), many.bytes().substr(last_start));
}

TEST_P(CompressedLogs, FailIfTheyAreCutOrDamagedAnywhere) {
    // In a log that is in use, a cut would otherwise pass for its present end.
    const std::string whole = packed(LogBuilder("8.4.2", binlog::event_flag::in_use).transaction(1).bytes());
    std::string flipped = whole;
    flipped[whole.size() - 2] ^= 1;
    for (const std::string& bytes :
         {whole.substr(0, 8), whole.substr(0, whole.size() / 2), whole.substr(0, whole.size() - 1), flipped,
          whole + "more bytes after it"}) {
        const auto path = save(1, bytes);
        EXPECT_THAT(events({"logs"}), FieldsAre(1, testing::_, HasSubstr(name_of(1) + GetParam().second)));
        EXPECT_EQ(events({"-"}, bytes).status, 1);
        const auto status = browse(path)->status();
        EXPECT_THAT(status.warnings.empty() ? status.problem : status.warnings[0], HasSubstr("to its end"));
    }
}

TEST_P(CompressedLogs, ThatAreBombsAreGivenUpAtTheFirstBadEvent) {
    const auto megabyte = packed(std::string(1 << 20, '\0'));
    std::string bomb = packed(log(1));
    for (int i = 0; i < 5'000; ++i)
        bomb += megabyte;
    const auto path = save(1, bomb);
    EXPECT_THAT(events({path}), FieldsAre(1, "1", HasSubstr("less than its header")));
    EXPECT_LT(browse(path)->status().bytes, bomb.size() / 100);
}

INSTANTIATE_TEST_SUITE_P(By, CompressedLogs,
                         testing::Values(std::pair{"gzip", ".gz"}, std::pair{"zstd", ".zst"},
                                         std::pair{"xz", ".xz"}),
                         [](const auto& tried) { return tried.param.first; });

TEST_F(WholeLogs, AFileThatMayBeALogIsReadOrNamed) {
    write("logs/bin.000002", log(2));
    for (const char* name : {"bin.000002.md5", "error.log.20270101", "aria_log.00000001", "bin.index"})
        write(std::string("logs/") + name, "text");
    EXPECT_THAT(events({"logs"}), FieldsAre(0, "2", ""));

    for (const char* name : {"bin.000001.bak", "old-bin.000001", ".bin.000001.Xq3a", "bin.000001.GZ"}) {
        const auto path = write(std::string("logs/") + name, compressed(log(1)));
        EXPECT_THAT(events({"logs"}), FieldsAre(0, "12", "")) << name;
        std::filesystem::remove(path);
    }
    for (const auto& [name, bytes] : std::vector<std::pair<std::string, std::string>>{
             {"bin.000001.bz2", "BZh9"},
             {"bin.000001.gpg", "\x85\x01"},
             {"bin.000001", ""},
             {"old.000007", std::string(9, '\0')},
             {"older.tgz", compressed(std::string(257, 'x') + "ustar  ")},
             {"twice", compressed(compressed(log(1)))},
             {"bin.000002.gz", compressed(log(2))},
             {"bin.000002.bak", log(2)},
             {"archived", log(1)}}) {
        const auto path = write("logs/" + name, bytes);
        EXPECT_THAT(events({"logs"}), FieldsAre(1, "", HasSubstr(name)));
        std::filesystem::remove(path);
    }
    std::filesystem::create_symlink("/unmounted/disk", home / "logs/link");
    EXPECT_THAT(events({"logs"}), FieldsAre(1, "", HasSubstr("logs/link")));
}

TEST_F(WholeLogs, AGapMakesTheResultIncomplete) {
    const auto incomplete = [](const char* numbers) {
        return FieldsAre(1, numbers, HasSubstr("is missing"));
    };
    write("logs/bin.000001", log(1));
    write("logs/bin.000003", log(3));
    EXPECT_THAT(events({"logs"}), incomplete("13"));
    EXPECT_THAT(events({write("a", log(1)), write("b", log(3))}), incomplete("13"));
    EXPECT_THAT(events({"-"}, log(1) + log(3)), incomplete("13"));
    EXPECT_THAT(
        home.run({"summary", "logs", "--format=json"}),
        FieldsAre(1, HasSubstr(R"("complete":false)"), HasSubstr("between bin.000001 and bin.000003")));
    EXPECT_THAT(events({"logs", "--from", "11111111-1111-1111-1111-111111111111:3"}), FieldsAre(0, "3", ""));
    EXPECT_EQ(browse(home / "logs")->index()->gaps().at(0).next, log::TransactionNumber{1});

    // Cut between two transactions, it looks whole by itself.
    write("logs/bin.000002", begun(2).bytes());
    EXPECT_THAT(events({"logs"}), incomplete("13"));
    // A crash leaves no Rotate either, but loses nothing.
    write("logs/bin.000002", begun(2).transaction(2).bytes());
    EXPECT_THAT(events({"logs"}), FieldsAre(0, "123", ""));
}

TEST_F(WholeLogs, ARangeThatBeginsBeforeThemIsIncomplete) {
    EXPECT_THAT(events({write("bin.000002", log(2)), "--from", "2001-01-01"}),
                FieldsAre(1, "2", HasSubstr("Earlier changes are missing")));
    EXPECT_THAT(home.run({"events", "bin.000002", "--from", "2001-01-01", "--format=undo-sql"}),
                FieldsAre(1, "", HasSubstr("Earlier changes are missing")));
    EXPECT_EQ(events({write("bin.000001", log(1)), "--from", "2001-01-01"}).status, 0);
}

TEST_F(WholeLogs, ARangeThatEndsAfterThemIsIncomplete) {
    write("logs/bin.000001", log(1));
    EXPECT_THAT(events({"logs", "--to", "2030-01-01"}),
                FieldsAre(1, "1", HasSubstr("Later changes are missing")));
    EXPECT_THAT(
        home.run({"events", "logs", "--to", "2030-01-01", "--format=undo-sql", "--filter=type:delete"}),
        FieldsAre(1, "", HasSubstr("Later changes are missing")));
    write("logs/bin.000002", LogBuilder("8.4.2", binlog::event_flag::in_use).transaction(2).bytes());
    EXPECT_THAT(events({"logs", "--to", "2030-01-01"}), FieldsAre(0, "12", ""));
}

TEST_F(WholeLogs, NothingIsGivenFromBeyondAnEndThatIsMissing) {
    write("logs/bin.000001", log(1));
    write("logs/bin.000003", log(3));
    for (const char* end : {"bin.000002:500", "11111111-1111-1111-1111-111111111111:2"})
        EXPECT_THAT(events({"logs", "--to", end}), FieldsAre(1, "1", HasSubstr("is not in the logs read")));
}

TEST_F(WholeLogs, WhatAFoldersIndexListsCountsIfTheRangeNeedsIt) {
    write("logs/bin.000002", log(2));
    write("logs/bin.000003", log(3));
    write("logs/bin.index", "./bin.000001\n./bin.000002\n./bin.000003\n./bin.000004\n");
    write("logs/relay.index", "./relay.000009\n");
    EXPECT_THAT(events({"logs", "--to", "bin.000003:4"}), FieldsAre(1, "2", HasSubstr("lists bin.000001")));
    EXPECT_THAT(events({"logs", "--from", "bin.000002:4"}),
                FieldsAre(1, "23", HasSubstr("lists bin.000004")));
    EXPECT_THAT(events({"logs", "--from", "bin.000002:4", "--to", "bin.000003:9999"}),
                FieldsAre(0, "23", ""));
    EXPECT_THAT(events({"logs/bin.000002", "logs/bin.000003"}), FieldsAre(0, "23", ""));
}

TEST_F(WholeLogs, ALastLogThatIsNeitherClosedNorInUseIsSaidToBeCut) {
    const auto cut = begun(1).transaction(1).bytes();
    EXPECT_THAT(events({write("bin.000001", cut)}), FieldsAre(0, "1", HasSubstr("cut off")));
    EXPECT_THAT(events({"-"}, cut), FieldsAre(0, "1", HasSubstr("cut off")));
}

using Program = AtHome;

TEST_F(Program, TakesALoneDashHForHelpAndNamesItselfOnce) {
    EXPECT_THAT(home.run({"-h"}), FieldsAre(0, HasSubstr("events"), ""));
    EXPECT_THAT(home.run({"--bogus"}), FieldsAre(2, "", testing::StartsWith("relaylens: The following")));
}

} // namespace
} // namespace relaylens::test
