#include "models/binlog/decoder.h"
#include "tests/decoder/log_builder.h"
#include "tests/support/logs/logs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <random>

namespace relaylens::test {
namespace {

using namespace binlog;
using testing::HasSubstr;

/// "[" begins a transaction, "r" is a rows event, "s" a statement, and "]" with a letter the outcome.
struct Tracer : Visitor {
    std::string trace;

    void on_begin(const Transaction&) override { trace += '['; }
    void on_rows(const Transaction&, const RowsEvent&) override { trace += 'r'; }
    void on_statement(const Transaction&, const Statement&) override { trace += 's'; }
    void on_end(const Transaction&, Outcome outcome, std::uint64_t) override {
        trace += fmt::format("]{}", "CRPA"[std::to_underlying(outcome)]);
    }
};

std::string trace_of(const LogBuilder& log) {
    Tracer tracer;
    Decoder().decode({"log", 4, std::string_view(log.bytes()).substr(4)}, tracer);
    return tracer.trace;
}

TEST(Events, ReadATaggedGtidAsMysql84WritesIt) {
    LogBuilder log;
    log.event(
        EventType::TaggedGtid,
        from_hex("02 70 00 00 00 02 39 03 fd 03 09 02 8c 0c 6a 22 c9 03 f1 02 18 04 f1 03 00 00 00 02 04 04 "
                 "06 08 62 6c 75 65 08 08 0a 0c 0c 7f b0 19 a7 17 0a 64 06 10 f5 04 12 93 d0 09"));
    const GtidEvent gtid = parse_gtid(events_in(log.bytes()).back());
    EXPECT_EQ(id_text(gtid.id), "ceff8246-0635-11f2-bc0c-02fc00000001:blue:1");
    EXPECT_EQ(std::pair(gtid.last_committed, gtid.sequence_number), std::pair(2L, 3L));
    EXPECT_EQ(gtid.original_commit_time, WallTime(Duration(1798844369541552)));
    EXPECT_EQ(gtid.transaction_size, 317);
    EXPECT_EQ(gtid.original_server_version, 80402);
}

TEST(Events, ReadBothHeartbeats) {
    LogBuilder log;
    log.event(EventType::Heartbeat, "bin.000068");
    const auto first_end = log.size();
    log.event(EventType::HeartbeatV2, from_hex("01 0a") + "bin.000069" + from_hex("02 03 fc 95 03 00"));
    const auto events = events_in(log.bytes());
    EXPECT_THAT(parse_heartbeat(events[1]), testing::FieldsAre("bin.000068", first_end));
    EXPECT_THAT(parse_heartbeat(events[2]), testing::FieldsAre("bin.000069", 917));
}

TEST(Events, StopAtAnUnknownStatusVariableAndConvertTheStatement) {
    LogBuilder log;
    log.query("INSERT INTO t VALUES ('\xe9')", from_hex("04 08 00 08 00 08 00 05 03 55 54 43 63 01 02 03"));
    ByteBuffer inflated;
    const Query query =
        parse_query(events_in(log.bytes()).back(), parse_format(log.bytes().substr(4)), inflated);
    EXPECT_EQ(parse_session(query).time_zone, "UTC");
    EXPECT_EQ(sql_text(query), "INSERT INTO t VALUES ('é')");
}

TEST(Statements, AreClassifiedByTheirVerb) {
    using enum QueryKind;
    for (const auto& [sql, kind] : std::vector<std::pair<std::string, QueryKind>>{
             {"COMMIT", Commit},
             {"ROLLBACK", Rollback},
             {"ROLLBACK TO `sp`", RollbackToSavepoint},
             {"rollback work to savepoint sp", RollbackToSavepoint},
             {"SAVEPOINT `sp`", Savepoint},
             {"XA START X'61',X'',1", XaStart},
             {"XA END X'61',X'',1", XaEnd},
             {"XA COMMIT X'61',X'',1", XaCommit},
             {"XA ROLLBACK X'61',X'',1", XaRollback},
             {"/* DROP */ -- CREATE\n # ALTER\n\tinsert/**/into t values (1)", Statement},
             {"WITH old AS (SELECT 1) DELETE FROM t", Statement},
             {"SET STATEMENT max_statement_time=1 FOR UPDATE t SET a=1", Statement},
             {"SELECT `shop`.`f`(1)", Statement},
             {"/*!40000 ALTER TABLE t DISABLE KEYS */", Ddl},
             {"SET PASSWORD FOR u = 'x'", Ddl},
             {"TRUNCATE t", Ddl},
             {"/* never closed", Ddl}})
        EXPECT_EQ(classify_sql(sql), kind) << sql;
}

TEST(Transactions, AreFoundInLogsOfEveryAge) {
    const std::string row = from_hex("00 01 00 00 00");
    EXPECT_EQ(trace_of(LogBuilder("5.0.96").query("INSERT INTO t VALUES (1)").query("DROP TABLE t")),
              "[s]C[s]C");
    EXPECT_EQ(
        trace_of(LogBuilder("5.0.96").event(EventType::Intvar, "\2" + number_bytes(1, 8)).query("DO 1")),
        "[s]C");
    EXPECT_EQ(trace_of(LogBuilder("5.1.23").table_map("\3").insert(row).table_map("\3").insert(row)),
              "[r]C[r]C");
    EXPECT_EQ(trace_of(LogBuilder("5.5.62").query("BEGIN").query("DO 1").query("ROLLBACK")), "[ss]R");
    EXPECT_EQ(trace_of(LogBuilder("5.5.62").query("BEGIN").query("DO 1").query("BEGIN").xid()), "[s]A[]C");
    EXPECT_EQ(trace_of(LogBuilder().gtid(1).query("BEGIN").table_map("\3").insert(row).transaction(1)),
              "[r]A[r]C");
    EXPECT_EQ(trace_of(LogBuilder().gtid(1).event(EventType::Incident, from_hex("01 00 00")).transaction(2)),
              "[]C[r]C");
}

TEST(Decoder, SkimsToTheStateThatDecodingReaches) {
    LogBuilder log;
    std::mt19937 random(3);
    for (std::uint32_t number = 1; number <= 60; ++number) {
        log.gtid(number).query("BEGIN");
        for (auto statements = random() % 3; statements > 0; --statements)
            log.table_map("\3")
                .insert(from_hex("01"))
                .event(EventType::Intvar, "\2" + number_bytes(number, 8))
                .query("DO 1");
        if (random() % 8 != 0)
            log.xid();
    }
    const auto events = events_in(log.bytes());
    const auto essence = [](const Decoder::State& state) {
        return std::tuple(state.boundaries.inside(), state.transaction.position,
                          id_text(state.transaction.gtid.id), state.tables.size(), state.context.insert_id);
    };
    Decoder decoder, skimmer;
    Visitor nobody;
    for (std::size_t first = 0; first < events.size();) {
        const std::size_t last = std::min(events.size() - 1, first + random() % 20);
        const EventRun run{
            "log", events[first].position, {events[first].bytes.begin(), events[last].bytes.end()}};
        decoder.decode(run, nobody);
        skimmer.skim(run);
        ASSERT_EQ(essence(skimmer.state()), essence(decoder.state())) << "after event " << last;
        first = last + 1;
    }
}

TEST(TableMaps, GuessNoSignednessAfterAYear) {
    using enum Signedness;
    // Of INT, YEAR, INT and INT, in which the first three numbers that have a bit are unsigned.
    for (const auto& [version, last] :
         {std::pair("8.0.19", Unsigned), {"8.0.25", Unknown}, {"8.0.33", Signed}, {"9.6.0", Signed}}) {
        LogBuilder log(version);
        log.table_map(from_hex("03 0d 03 03"), {}, from_hex("01 01 e0"));
        const Table table =
            parse_table_map(events_in(log.bytes()).back(), parse_format(log.bytes().substr(4)));
        EXPECT_EQ(table.columns[2].signedness, Unsigned) << version;
        EXPECT_EQ(table.columns[3].signedness, last) << version;
    }
}

TEST(Definitions, ApplyOnlyIfAllThatTheLogSaysFits) {
    LogBuilder log;
    log.table_map(from_hex("03 0f f6"), from_hex("50 00 0a 02"));
    const Table mapped = parse_table_map(events_in(log.bytes()).back(), parse_format(log.bytes().substr(4)));
    const auto applied = [&](const auto& change) {
        TableDefinition definition{
            "db1",
            {{.name = "id", .data_type = "int", .is_unsigned = true, .nullable = true},
             {.name = "word",
              .data_type = "varchar",
              .nullable = true,
              .charset = "utf8mb4",
              .max_bytes = 80},
             {.name = "sum", .data_type = "decimal", .nullable = true, .precision = 10, .scale = 2}},
            {"word"}};
        change(definition.columns);
        Table table = mapped;
        apply_definition(table, std::make_shared<TableDefinition>(definition));
        return table;
    };

    const Table fitting = applied([](auto&) {});
    EXPECT_EQ(fitting.names_note(), "names from db1");
    EXPECT_EQ(fitting.columns[0].type_text(), "int unsigned");
    EXPECT_EQ(fitting.columns[1].type_text(), "varchar(20)");
    EXPECT_EQ(fitting.primary_key, std::vector<std::size_t>{1});

    using Columns = std::vector<ColumnDefinition>;
    for (const auto& [change, why] : std::vector<std::pair<std::function<void(Columns&)>, std::string>>{
             {[](Columns& columns) { columns.pop_back(); }, "2 columns there and 3 in the log"},
             {[](Columns& columns) { columns[0].data_type = "bigint"; }, "id is another type"},
             {[](Columns& columns) { columns[0].nullable = false; }, "id is NOT NULL only there"},
             {[](Columns& columns) { columns[1].data_type = "char"; }, "word is another type"},
             {[](Columns& columns) { columns[1].max_bytes = 84; }, "word is another type"},
             {[](Columns& columns) { columns[2].scale = 3; }, "sum is another type"}}) {
        const Table table = applied(change);
        EXPECT_THAT(table.names_note(), HasSubstr(why));
        EXPECT_EQ(table.columns[0].name, "@1");
        EXPECT_EQ(table.columns[0].signedness, Signedness::Unknown);
    }
}

} // namespace
} // namespace relaylens::test
