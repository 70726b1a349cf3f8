#include "models/history/query.h"

#include "models/base/text.h"

#include <SQLiteCpp/Database.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>

namespace relaylens::history {

std::optional<std::string> null_if_empty(const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
}

std::vector<std::string> lines_of(std::string_view text) {
    const auto lines = split(text, '\n');
    return {lines.begin(), lines.end()};
}

Query::Query(SQLite::Database& database, const std::string& sql) : statement_(nullptr, sqlite3_finalize) {
    database.check(
        sqlite3_prepare_v2(database.getHandle(), sql.c_str(), -1, std::out_ptr(statement_), nullptr));
}

bool Query::next() {
    taken_ = 0;
    const int result = sqlite3_step(statement_.get());
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        check(result);
    return result == SQLITE_ROW;
}

Figure Query::figure() {
    Figure value;
    if (next())
        take(value);
    restart(); // An unfinished statement would hold its read transaction open.
    return value;
}

void Query::restart() {
    sqlite3_reset(statement_.get());
    bound_ = 0;
}

void Query::check(int result) const {
    if (result != SQLITE_OK)
        throw SQLite::Exception(sqlite3_db_handle(statement_.get()), result);
}

void Query::bind(std::int64_t value) {
    check(sqlite3_bind_int64(statement_.get(), ++bound_, value));
}

void Query::bind(const Figure& value) {
    value ? bind(*value) : check(sqlite3_bind_null(statement_.get(), ++bound_));
}

void Query::bind(const std::optional<double>& value) {
    value ? check(sqlite3_bind_double(statement_.get(), ++bound_, *value)) : bind(Figure());
}

void Query::bind(const std::string& text) {
    check(sqlite3_bind_text64(statement_.get(), ++bound_, text.data(), text.size(), SQLITE_TRANSIENT,
                              SQLITE_UTF8));
}

void Query::bind(const std::optional<std::string>& text) {
    text ? bind(*text) : bind(Figure());
}

void Query::bind(const Histogram& histogram) {
    bind(null_if_empty(histogram_text(histogram)));
}

void Query::take(std::int64_t& value) {
    value = sqlite3_column_int64(statement_.get(), taken_++);
}

void Query::take(bool& value) {
    value = sqlite3_column_int64(statement_.get(), taken_++) != 0;
}

void Query::take(Figure& value) {
    sqlite3_value* column = sqlite3_column_value(statement_.get(), taken_++);
    value = sqlite3_value_type(column) == SQLITE_NULL ? Figure() : sqlite3_value_int64(column);
}

void Query::take(std::optional<double>& value) {
    sqlite3_value* column = sqlite3_column_value(statement_.get(), taken_++);
    value =
        sqlite3_value_type(column) == SQLITE_NULL ? std::optional<double>() : sqlite3_value_double(column);
}

void Query::take(std::string& text) {
    std::optional<std::string> stored;
    take(stored);
    text = std::move(stored).value_or("");
}

void Query::take(std::optional<std::string>& text) {
    text.reset();
    if (const auto* bytes = sqlite3_column_text(statement_.get(), taken_))
        text.emplace(reinterpret_cast<const char*>(bytes), sqlite3_column_bytes(statement_.get(), taken_));
    ++taken_;
}

void Query::take(Histogram& histogram) {
    std::string text;
    take(text);
    histogram = parse_histogram(text);
}

Query row_writer(SQLite::Database& database, std::string_view table, std::string_view columns,
                 std::string_view owner) {
    std::string marks = "?, ?, ?";
    for (auto more = std::ranges::count(columns, ','); more > 0; --more)
        marks += ", ?";
    return {database,
            fmt::format("REPLACE INTO {} (time_ms, {}, {}) VALUES ({})", table, owner, columns, marks)};
}

} // namespace relaylens::history
