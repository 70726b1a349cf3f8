#include "models/base/text.h"
#include "models/log/browse/workload_summary.h"
#include "models/log/files/file_source.h"
#include "models/log/files/log_file.h"
#include "models/report/changes/json_changes.h"
#include "models/report/changes/text_changes.h"
#include "tests/decoder/log_builder.h"
#include "tests/support/home.h"
#include "tests/support/logs/logs.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <zstd.h>

#include <fstream>
#include <ranges>

namespace relaylens::test {
namespace {

using binlog::EventType;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
namespace flag = binlog::event_flag;

class Files : public testing::Test {
protected:
    std::filesystem::path save(const std::string& name, std::string_view bytes) const {
        create_directories((home_ / name).parent_path());
        std::ofstream(home_ / name, std::ios::binary) << bytes;
        return home_ / name;
    }

    static Decoded decode(const std::vector<std::filesystem::path>& paths) {
        return decode_with(*report::json_change_writer(), paths);
    }
    Decoded decode_bytes(std::string_view bytes) const { return decode({save("log", bytes)}); }

    /// What `LogBuilder::transaction` inserted.
    static std::vector<int> numbers_in(std::string_view json) {
        std::vector<int> numbers;
        for (const auto line : split(json, '\n'))
            numbers.push_back(std::stoi(std::string(line.substr(line.rfind(':') + 1))));
        return numbers;
    }

    Home home_;
};

TEST_F(Files, FoldersAndIndexesGiveTheirLogsInOrder) {
    save("logs/bin.1000000", LogBuilder().transaction(2).bytes());
    save("logs/bin.999999", LogBuilder().transaction(1).bytes());
    save("logs/notes.txt", "not a log");
    save("logs/aria_log.00000001", "nor is this");
    EXPECT_THAT(numbers_in(decode({home_ / "logs"}).output), ElementsAre(1, 2));
    for (const char* index : {"./bin.999999\n./bin.1000000\n", "/gone/bin.999999\n/gone/bin.1000000",
                              "\xef\xbb\xbf.\\bin.999999 \r\n\r\nC:\\data\\bin.1000000\r\n"})
        EXPECT_THAT(numbers_in(decode({save("logs/bin.index", index)}).output), ElementsAre(1, 2)) << index;

    const auto lacking = decode({save("logs/bin.index", "bin.999999\nbin.000005\n")});
    EXPECT_THAT(numbers_in(lacking.output), ElementsAre(1));
    EXPECT_THAT(lacking.fault, HasSubstr("bin.000005: No such file"));
    remove(home_ / "logs/bin.index");
    save("logs/bin.999998.gz", from_hex("1f 8b"));
    EXPECT_THAT(decode({home_ / "logs"}).fault, HasSubstr("bin.999998.gz cannot be read to its end"));
    save("logs/relay.000001", LogBuilder("8.4.2", flag::relay_log).bytes());
    EXPECT_THAT(decode({home_ / "logs"}).fault, HasSubstr("both binlogs and relay logs"));
}

TEST_F(Files, ALogCountsOnceAndWhatIsAmissInTheirSequenceIsTold) {
    const auto first = save("bin.999999", LogBuilder().transaction(1).bytes());
    const auto second = save("bin.1000000", LogBuilder().transaction(2).event(EventType::Stop, "").bytes());
    const auto fourth = save("bin.1000002", LogBuilder().transaction(4).bytes());
    const auto index = save("bin.index", "./bin.999999\n./bin.1000000\n");
    EXPECT_THAT(numbers_in(decode({first, second, index}).output), ElementsAre(1, 2));

    const auto notes = [&](const std::string& one, const std::string& other) {
        return home_.run({"summary", one, other}).errors;
    };
    EXPECT_EQ(notes(first, second), "");
    EXPECT_THAT(notes(second, first), AllOf(HasSubstr("but is older"), Not(HasSubstr("is missing"))));
    EXPECT_THAT(notes(second, fourth), HasSubstr("between bin.1000000 and bin.1000002"));
    EXPECT_THAT(notes(first, save("bin (1).999999", LogBuilder().transaction(1).bytes())),
                HasSubstr("is a copy of"));
    EXPECT_THAT(decode({save("wide.index", from_hex("ff fe 62 00"))}).fault, HasSubstr("UTF-16"));
}

TEST_F(Files, WhatIsNoPlainLogIsToldWhatToDo) {
    const std::string mariadb_encrypted = LogBuilder("5.6.1-MariaDB")
                                              .event(EventType::StartEncryption, std::string(17, '\1'))
                                              .transaction(1)
                                              .bytes();
    for (const auto& [bytes, advice] : std::vector<std::pair<std::string, std::string>>{
             {"", "is empty"},
             {from_hex("fe 62"), "cut off before the end of its format description"},
             {from_hex("1f 8b 08 00"), "compressed data is cut off"},
             {"BZh91AY&SY", "bzcat FILE | relaylens events -"},
             {from_hex("fd 62 69 6e 01"), "encrypted. Read it from its server"},
             {mariadb_encrypted, "encrypted. Read it from its server"},
             {"# The proper term is pseudo_replica_mode, but", "text that mysqlbinlog prints"},
             {from_hex("ff fe 23 00 20 00 61 00 74 00 20 00 34 00"), "text that mysqlbinlog prints"},
             {"SELECT 1;", "not a binlog or relay log"}}) {
        EXPECT_THAT(decode_bytes(bytes).fault, HasSubstr(advice));
        const auto piped = home_.run({"events", "-"}, bytes);
        EXPECT_THAT(piped, testing::FieldsAre(1, "", HasSubstr(advice)));
    }
}

TEST_F(Files, LogsMayFollowEachOtherInAPipe) {
    const auto piped =
        home_.run({"events", "-", "--format", "json"},
                  LogBuilder().transaction(1).bytes() + LogBuilder("5.5.1").transaction(2).bytes());
    EXPECT_THAT(numbers_in(piped.output), ElementsAre(1, 2));
    EXPECT_EQ(piped.status, 0) << piped.errors;
}

TEST_F(Files, OnlyTheLastLogMayBeUnfinishedAndOnlyIfItIsInUse) {
    const auto open_log = [](std::uint16_t flags) {
        return LogBuilder("8.4.2", flags).transaction(1).gtid(2).query("BEGIN").bytes();
    };
    const auto next = save("next", LogBuilder().transaction(3).bytes());
    EXPECT_THAT(decode_bytes(open_log(flag::in_use) + "abc"),
                testing::FieldsAre(HasSubstr("insert"), "", true));
    EXPECT_THAT(decode_bytes(open_log(0)).fault, HasSubstr("cut off within the transaction"));
    EXPECT_THAT(decode({save("log", open_log(0)), next}).fault, HasSubstr("cut off within the transaction"));
    EXPECT_THAT(decode({save("log", open_log(flag::in_use) + "abc"), next}).fault,
                HasSubstr("cut off 3 bytes into"));
    // After a crash, the server goes on in a new file.
    EXPECT_THAT(decode({save("log", open_log(flag::in_use)), next}),
                testing::FieldsAre(HasSubstr(R"("type":"abandoned")"), "", false));
}

TEST_F(Files, ADamagedSizeIsNotTakenForAnUnfinishedTail) {
    LogBuilder log("8.4.2", flag::in_use);
    const auto position = log.transaction(1).size();
    std::string bytes = log.transaction(2).bytes();
    bytes[position + 11] = 1;
    EXPECT_THAT(decode_bytes(bytes).fault,
                AllOf(HasSubstr(fmt::format("offset {}", position)), HasSubstr("damaged")));
}

TEST_F(Files, FollowingTakesAnEventOnceItIsWholeAndEndsWithTheFile) {
    const std::string log = LogBuilder("8.4.2", flag::in_use).transaction(1).bytes();
    const auto path = save("bin.000001", log.substr(0, log.size() - 5));
    const auto source = log::open_files({path}, {}, true);
    log::Block first, second;
    ASSERT_TRUE(source->read(first, {}));
    std::ofstream(path, std::ios::app | std::ios::binary) << log.substr(log.size() - 5);
    ASSERT_TRUE(source->read(second, {}));
    EXPECT_EQ(second.bytes.view(), events_in(log).back().bytes);
    remove(path);
    EXPECT_THAT([&] { source->read(first, {}); }, testing::ThrowsMessage<Error>(HasSubstr("was deleted")));
}

TEST_F(Files, AnUnknownEventIsShownWithItsBytes) {
    const auto path = save("log", LogBuilder().event(EventType{99}, "\xab\xcd").transaction(1).bytes());
    EXPECT_THAT(decode({path}).output,
                AllOf(HasSubstr(R"("type":"unknown","event_type":99)"), HasSubstr("0000abcd")));
    EXPECT_THAT(decode_with(*report::text_change_writer(false), {path}).output,
                AllOf(HasSubstr("Unknown event of type 99"), HasSubstr("0000ABCD"), HasSubstr("@1=1")));
}

TEST_F(Files, TextCannotSteerTheTerminal) {
    LogBuilder log;
    log.gtid(1).query("BEGIN").query("DO '\x1b[2J\r\xc2\x9b'").table_map("\x0f", from_hex("20 00"));
    log.insert(from_hex("00 06") + "\x1b]'\n\xc2\x9b").xid();
    const auto text = decode_with(*report::text_change_writer(false), {save("log\x1b", log.bytes())}).output;
    EXPECT_THAT(text, AllOf(HasSubstr(R"(@1='\x1b]\'\n\u009b')"), Not(testing::ContainsRegex("[\x1b\r]")),
                            Not(HasSubstr("\xc2\x9b"))));
}

TEST_F(Files, TextCutsALongRowsQueryBetweenCharacters) {
    std::string body = "\1x"; // After the length, one byte puts the limit inside a character.
    for (int i = 0; i < 3000; ++i)
        body += "é";
    LogBuilder log;
    log.gtid(1).query("BEGIN").event(EventType::RowsQuery, body).xid();
    EXPECT_THAT(decode_with(*report::text_change_writer(false), {save("log", log.bytes())}).output,
                HasSubstr("éé…\n"));
}

TEST_F(Files, NoLengthIsTrusted) {
    const auto opened = [] { return LogBuilder().gtid(1).query("BEGIN"); };
    const auto payload = [](std::string_view events, std::uint64_t claimed) {
        std::string packed(ZSTD_compressBound(events.size()), '\0');
        packed.resize(ZSTD_compress(packed.data(), packed.size(), events.data(), events.size(), 1));
        return LogBuilder().gtid(1).event(EventType::TransactionPayload, from_hex("02 01 00 03 09 fe") +
                                                                             number_bytes(claimed, 8) + '\0' +
                                                                             packed);
    };
    const auto header = [](std::uint32_t size) {
        return std::string(9, '\2') + number_bytes(size, 4) + std::string(6, '\0');
    };
    const auto compressed_rows = [&](std::string_view stored) {
        return opened().table_map("\3").event(EventType::CompressedWriteRowsV1,
                                              number_bytes(7, 8) + "\1\1" + from_hex(stored));
    };
    for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
             {LogBuilder().bytes() + header(0xffff'ffff), "the limit is 1"},
             {LogBuilder().bytes() + header(0), "less than its header"},
             {LogBuilder().bytes() + header(20) + 'x', "needs 23 bytes"},
             {payload(header(0x7fff'ffff), 1ULL << 60).bytes(), "the limit is 1"},
             {payload(header(1 << 30), 1ULL << 60).bytes(), "holds less than it claims"},
             {payload(header(100), 19).bytes(), "ends within an event"},
             {compressed_rows("84 3f ff ff ff 78 9c").bytes(), "claim to hold"},
             {compressed_rows("81 10 78 9c 00").bytes(), "compressed data is damaged"},
             {opened().table_map(std::string(binlog::max_columns + 1, '\3')).bytes(), "8193 columns"},
             {opened().table_map("\xfc", "\x09").bytes(), "size of a length as 9"},
             {opened().table_map("\xfc", "\4").insert(from_hex("00 ff ff ff ff")).bytes(),
              "needs 4294967295 bytes"},
             {opened().table_map("\3").insert(from_hex("00"), 2).bytes(), "have 2 columns"},
             {opened().insert(from_hex("01")).bytes(), "no table map"}}) {
        const auto decoded = decode_bytes(bytes);
        EXPECT_THAT(decoded.fault, AllOf(HasSubstr("log, offset "), HasSubstr(cause)));
        EXPECT_EQ(decoded.output, "");
    }
}

TEST_F(Files, ManyBlocksComeOutInOrderUpToAFault) {
    constexpr int count = 12'000, damaged = 9'000;
    LogBuilder log;
    std::size_t damage_at = 0;
    for (int number = 1; number <= count; ++number) {
        damage_at = number == damaged ? log.size() : damage_at;
        log.transaction(number);
    }
    ASSERT_GT(log.size(), 8 * log::block_size);
    const auto up_to = [](int last) { return std::ranges::to<std::vector>(std::views::iota(1, last + 1)); };
    EXPECT_EQ(numbers_in(decode_bytes(log.bytes()).output), up_to(count));

    std::string bytes = log.bytes();
    bytes[damage_at + 30] ^= 1;
    const auto decoded = decode_bytes(bytes);
    EXPECT_EQ(numbers_in(decoded.output), up_to(damaged - 1));
    EXPECT_THAT(decoded.fault, HasSubstr(fmt::format("log, offset {}: the checksum is wrong", damage_at)));
    EXPECT_THAT(home_.run({"summary", "log", "--format", "json"}),
                testing::FieldsAre(1,
                                   AllOf(HasSubstr(R"("inserted":8999)"), HasSubstr(R"("complete":false)")),
                                   HasSubstr("checksum")));
}

TEST_F(Files, SummaryAddsUpATransactionThatSpansBlocks) {
    constexpr std::uint64_t statements = 30'000;
    LogBuilder log;
    const auto start = log.transaction(1).size();
    log.gtid(2).query("BEGIN");
    for (std::uint64_t statement = 0; statement < statements; ++statement)
        log.table_map("\3").insert(from_hex("01 01"));
    const auto end = log.xid().size();
    const auto path = save("log", log.transaction(3).bytes());
    const auto summary = log::summarize(*log::open_files({path}), nullptr, {}, {});
    EXPECT_EQ(std::tuple(summary.transactions, summary.bytes, summary.rows.inserted),
              std::tuple(3, log.size(), 2 * statements + 2));
    ASSERT_EQ(summary.largest.size(), 3);
    EXPECT_EQ(std::tuple(summary.largest[0].transaction.position, summary.largest[0].bytes,
                         summary.largest[0].rows),
              std::tuple(start, end - start, 2 * statements));
}

TEST_F(Files, PositionsGoOnPast4Gigabytes) {
    constexpr std::uint64_t position = (std::uint64_t{4} << 30) + 120;
    const std::string head = LogBuilder().bytes();
    const auto path = save("log", head);
    resize_file(path, position); // A hole, which takes no disk space.
    std::ofstream(path, std::ios::app | std::ios::binary)
        << LogBuilder().transaction(1).transaction(2).bytes().substr(head.size());

    struct : binlog::Visitor {
        std::vector<std::uint64_t> starts;
        void on_begin(const binlog::Transaction& transaction) override {
            starts.push_back(transaction.position);
        }
    } visitor;
    const log::LogFile file(path);
    log::Block block;
    ASSERT_TRUE(file.read(position, block));
    binlog::Decoder decoder;
    decoder.set_state({.format = file.format()});
    decoder.decode(block.run(), visitor);
    EXPECT_THAT(visitor.starts, ElementsAre(position, position + block.bytes.size() / 2));
}

} // namespace
} // namespace relaylens::test
