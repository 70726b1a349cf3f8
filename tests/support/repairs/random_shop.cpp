#include "tests/support/repairs/random_shop.h"

#include <fmt/ranges.h>

namespace relaylens::test {
namespace {

constexpr int initial_rows = 10;
constexpr int id_count = 16;
constexpr int email_count = 24;
constexpr int parent_count = 4;

/// Each type, and then values for it.
const std::vector<std::vector<std::string>> payload_types{
    {"BIGINT UNSIGNED", "0", "18446744073709551615", "9007199254740993"},
    {"INT(6) ZEROFILL", "7", "4000000000"},
    {"DECIMAL(30,4)", "-0.5", "12345678901234567890123456.7891", "0"},
    {"FLOAT", "0.1", "16777217", "-1e-30"},
    {"DOUBLE", "0.1e0 + 0.2e0", "1e300", "-5"},
    {"VARCHAR(20)", "''", "'it''s; ü 🙂'", "'a '", "'A'", R"('back\\slash\n')"},
    {"CHAR(5) CHARACTER SET latin1", "'é'", "'x'", "''"},
    {"VARCHAR(5) CHARACTER SET utf16", "'é'", "'x'"},
    {"BINARY(4)", "X'00FF'", "'ab'"},
    {"BLOB", "X'00275C1A'", "''", "REPEAT('b', 300)"},
    {"TEXT", "'-- no comment'", "'/* */ DELIMITER'"},
    {"DATE", "'2027-01-31'", "'1000-01-01'"},
    {"DATETIME(3)", "'2027-01-31 01:02:03.400'", "'9999-12-31 23:59:59'"},
    {"TIMESTAMP(6) NULL", "'2020-03-29 01:30:00.000001'", "'1970-01-01 00:00:01'"},
    {"TIME(2)", "'-838:59:58.25'", "'00:00:00'"},
    {"YEAR", "2027", "0", "1901"},
    {"BIT(10)", "b'1000000001'", "0"},
    {"ENUM('new', 'paid', '1')", "'paid'", "'1'"},
    {"SET('a', 'b', 'c')", "'a,c'", "''"},
    {"JSON", R"('{"a": [1, 2.5, null], "b": "it''s"}')", "'[]'", R"('"ü"')"},
    {"POINT", "POINT(1, 2)", "POINT(0.1, -3)"},
};

} // namespace

std::string RandomShop::pick(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
}

std::string RandomShop::id(int number) const {
    return text_ids_ ? fmt::format("'k{}'", number) : std::to_string(number);
}

std::string RandomShop::row(int number, int email, int parent) {
    auto values = fmt::format("({}, 'e{}@x', {}, {}", id(number), email, parent, number * 100 + below(3));
    for (const auto& payload : payloads_)
        values += ", " + (chance(15) ? "NULL" : pick(payload.values));
    return values + ')';
}

std::string RandomShop::insert(const std::string& rows) const {
    std::string names;
    for (const auto& payload : payloads_)
        names += ", " + payload.name;
    return fmt::format("INSERT INTO t (id, email, p, n{}) VALUES {}", names, rows);
}

std::string RandomShop::rule() {
    const std::vector<std::string> actions{"CASCADE", "SET NULL", "RESTRICT"};
    const auto on_delete = pick(actions);
    return fmt::format("ON DELETE {} ON UPDATE {}", on_delete, pick(actions));
}

std::string RandomShop::schema() {
    text_ids_ = chance(25);
    keyed_ = chance(75);
    const bool partitioned = chance(15);
    unique_email_ = !partitioned && chance(keyed_ ? 80 : 20);
    const std::string id_type = text_ids_ ? "VARCHAR(9)" : "INT";
    std::vector<std::string> parts{
        fmt::format("id {} NOT NULL, email VARCHAR(20), p INT, n INT NOT NULL", id_type)};
    for (int count = below(4); count > 0; --count) {
        const auto& type = payload_types[random_() % payload_types.size()];
        payloads_.push_back({fmt::format("v{}", count), {type.begin() + 1, type.end()}});
        // A partitioned table takes no geometry.
        if (partitioned && type.front() == "POINT")
            payloads_.pop_back();
        else
            parts.push_back(fmt::format("v{} {}", count, type.front()));
    }
    if (chance(25))
        parts.emplace_back(
            "changed TIMESTAMP(6) DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6)");
    if (chance(15))
        parts.push_back(fmt::format("twice BIGINT AS (n * 2) {}", pick({"VIRTUAL", "STORED"})));
    if (keyed_)
        parts.push_back(fmt::format("PRIMARY KEY ({})", pick({"id", "id", "id", "id, n"})));
    if (unique_email_)
        parts.emplace_back("UNIQUE KEY mail (email)");
    if (keyed_ && !partitioned && chance(25))
        parts.emplace_back("UNIQUE KEY number (n)");
    if (!partitioned && chance(35))
        parts.push_back("FOREIGN KEY (p) REFERENCES p (id) " + rule());

    std::string child = fmt::format("id INT PRIMARY KEY, t {}, email VARCHAR(20)", id_type);
    if (!partitioned && std::ranges::contains(parts, "PRIMARY KEY (id)") && chance(60))
        child += ", FOREIGN KEY (t) REFERENCES t (id) " + rule();
    else if (unique_email_ && chance(20))
        child += ", FOREIGN KEY (email) REFERENCES t (email) " + rule();
    auto sql =
        fmt::format("CREATE TABLE progress (step INT PRIMARY KEY); CREATE TABLE audit (what VARCHAR(20));"
                    "CREATE TABLE p (id INT PRIMARY KEY); CREATE TABLE t ({}){}; CREATE TABLE c ({});"
                    "BEGIN; INSERT INTO p VALUES (0), (1), (2), (3);",
                    fmt::join(parts, ", "), partitioned ? " PARTITION BY KEY (id) PARTITIONS 2" : "", child);
    std::vector<std::string> rows, children;
    for (int number = 0; number < initial_rows; ++number) {
        rows.push_back(row(number, number, number % parent_count));
        if (!keyed_ && !unique_email_ && chance(20))
            rows.push_back(std::string(rows.back()));
        children.push_back(fmt::format("({}, {}, 'e{}@x')", number, id(number / 2), number / 2));
    }
    sql += fmt::format("{}; INSERT INTO c VALUES {}; COMMIT", insert(fmt::to_string(fmt::join(rows, ", "))),
                       fmt::join(children, ", "));
    if (chance(20))
        sql +=
            fmt::format("; CREATE TRIGGER logs AFTER {} ON t FOR EACH ROW INSERT INTO audit VALUES ('fired')",
                        pick({"INSERT", "UPDATE", "DELETE"}));
    return sql;
}

std::string RandomShop::write() {
    const int number = below(id_count), other = below(id_count);
    const int email = below(email_count), parent = below(parent_count);
    const auto where = fmt::format(" WHERE id = {}", id(number));
    switch (below(14)) {
    case 0:
    case 1: return insert(row(number, email, parent));
    case 2:
    case 3: return fmt::format("UPDATE t SET email = 'e{}@x'{}", email, where);
    case 4: return "DELETE FROM t" + where;
    case 5: return fmt::format("UPDATE t SET id = {}{}", id(other), where);
    case 6: return fmt::format("UPDATE t SET n = n + 1 WHERE p = {}", parent);
    case 7: return fmt::format("UPDATE t SET email = UPPER(email), id = UPPER(id){}", where);
    case 8: return fmt::format("DELETE FROM p WHERE id = {}", parent);
    case 9: return fmt::format("UPDATE p SET id = id + 10 WHERE id = {}", parent);
    case 10: return fmt::format("INSERT INTO c VALUES ({}, {}, NULL)", 100 + other, id(number));
    case 11: return fmt::format("UPDATE c SET id = id + 1000 WHERE id = {}", other);
    default:
        if (payloads_.empty())
            return fmt::format("UPDATE t SET p = {}{}", parent, where);
        const auto& payload = payloads_[random_() % payloads_.size()];
        return fmt::format("UPDATE t SET {} = {}{}", payload.name, pick(payload.values), where);
    }
}

std::string RandomShop::ddl() {
    return pick({"TRUNCATE t", "ALTER TABLE t ADD later INT", "ALTER TABLE t ADD INDEX (n, p)",
                 "ALTER TABLE p ADD later INT", "FLUSH BINARY LOGS", "FLUSH BINARY LOGS"});
}

RandomShop::Collision RandomShop::collision() {
    const int old = below(initial_rows), fresh = 50 + below(5), parent = below(parent_count);
    const auto where = fmt::format(" WHERE id = {}", id(old));
    const auto touch =
        pick({"UPDATE t SET n = n + 7" + where, "DELETE FROM t" + where, "UPDATE t SET n = n + 7"});
    const auto added = row(fresh, fresh, parent);
    const int kind = below(10);
    if (unique_email_ && kind < 4)
        return {fmt::format("UPDATE t SET email = '{}{}@x'{}", pick({"e", "E"}), fresh, where),
                chance(70) ? insert(added)
                           : fmt::format("UPDATE t SET email = 'e{}@x' WHERE id = {}", fresh,
                                         id(below(initial_rows)))};
    if (keyed_ && kind < 6)
        return {insert(chance(50) ? added : row(fresh, fresh + 10, parent)), insert(added)};
    if (kind < 8)
        return {"DELETE FROM t" + where, touch};
    return {fmt::format("UPDATE t SET {}{}", keyed_ ? "id = " + id(fresh) : "n = -n - 1", where), touch};
}

} // namespace relaylens::test
