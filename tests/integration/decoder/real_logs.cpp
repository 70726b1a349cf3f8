#include "tests/integration/decoder/real_logs.h"

#include "models/base/text.h"

namespace relaylens::test {

demo::Sandbox& RealLogs::sandbox() {
    static demo::Sandbox sandbox;
    return sandbox;
}

demo::Server& RealLogs::server() {
    static std::map<demo::Flavour, demo::Server*> servers;
    demo::Server*& running = servers[GetParam()];
    if (running)
        return *running;
    running = &sandbox().start({.flavour = GetParam(), .options = {"--max-allowed-packet=128M"}});
    running->query("CREATE DATABASE shop CHARACTER SET utf8mb4");
    return *running;
}

std::filesystem::path RealLogs::log_of(const std::string& sql) {
    server().rotate_binlog();
    server().query("USE shop; " + sql);
    return server().rotate_binlog();
}

const std::filesystem::path& RealLogs::varied_log() {
    static std::map<demo::Flavour, std::filesystem::path> logs;
    auto& log = logs[GetParam()];
    if (!log.empty())
        return log;
    const std::string changes = R"(
        INSERT INTO varied (word, sum, at, kind, doc) VALUES
            (REPEAT('é', 200), 1.5, NOW(3), 'b', '{"a": [1, 2.5, "x"], "b": {"c": null}}'),
            ('two', NULL, NULL, NULL, NULL);
        UPDATE varied SET doc = JSON_REPLACE(doc, '$.a[0]', 7);
        BEGIN; DELETE FROM varied WHERE word = 'two'; SAVEPOINT s; UPDATE varied SET sum = 2; COMMIT;)";
    std::string sql = R"(
        CREATE TABLE varied (id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY, word VARCHAR(300), sum DECIMAL(9, 2),
            at DATETIME(3), kind ENUM('a', 'b'), doc JSON);
        CREATE TABLE places (place POINT); INSERT INTO places VALUES (POINT(1, 2));
        XA START 'x'; INSERT INTO varied (word) VALUES ('xa'); XA END 'x'; XA PREPARE 'x'; XA COMMIT 'x';
        SET binlog_format = STATEMENT, @word = 'w', @sum = 1.25;
        INSERT INTO varied (word, sum) VALUES (@word, @sum + RAND());
        SET binlog_format = ROW;)" +
                      changes;
    if (mariadb())
        sql += "SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10, GLOBAL "
               "binlog_row_metadata = FULL;"
               "ALTER TABLE varied MODIFY word VARCHAR(300) COMPRESSED;" +
               changes + "SET GLOBAL log_bin_compress = OFF, GLOBAL binlog_row_metadata = DEFAULT;";
    else
        sql += "SET binlog_rows_query_log_events = ON;";
    if (is_mysql_8_or_later(GetParam()))
        sql += "SET GLOBAL binlog_row_metadata = FULL, SESSION binlog_row_value_options = PARTIAL_JSON;" +
               changes +
               "SET GLOBAL binlog_row_metadata = DEFAULT, SESSION binlog_transaction_compression = ON;"
               "UPDATE varied SET word = REPEAT('z', 250);";
    if (GetParam() == demo::Flavour::Mysql84 || GetParam() == demo::Flavour::Mysql96)
        sql += "SET gtid_next = 'AUTOMATIC:blue';";
    return log = log_of(sql + "DELETE FROM varied WHERE id = 1");
}

std::vector<nlohmann::json> RealLogs::json_events(const std::filesystem::path& log) const {
    const auto result = home_.run({"events", log, "--format", "json"});
    EXPECT_THAT(result, testing::FieldsAre(0, testing::_, "")) << result.errors;
    std::vector<nlohmann::json> lines;
    for (const auto line : split(result.output, '\n'))
        lines.push_back(nlohmann::json::parse(line));
    return lines;
}

} // namespace relaylens::test
