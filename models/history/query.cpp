#include "models/history/query.h"

#include "models/base/text.h"

#include <SQLiteCpp/Database.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>

namespace relaylens::history {
namespace {

auto sample_fields(auto& s) {
    return std::tie(s.lag_ms, s.lag_min_ms, s.lag_max_ms, s.writes_per_minute, s.hop_lag_ms, s.receive_lag_ms,
                    s.seconds_behind_source, s.transactions_behind, s.not_received, s.not_applied,
                    s.bytes_behind);
}

auto state_fields(auto& s) {
    return std::tie(s.address, s.contact, s.health, s.receiver, s.applier, s.receiver_errno, s.applier_errno,
                    s.source_address, s.source_identity, s.delay_ms, s.takes_writes, s.problem, s.why_unknown,
                    s.receiver_error, s.applier_error, s.group_members, s.link_kind);
}

auto summary_figures(auto& s) {
    return std::tie(s.recorded_ms, s.unknown_ms, s.bounded_ms, s.writes_unknown_ms, s.min_lag_ms,
                    s.max_lag_ms, s.min_bound_ms, s.max_bound_ms, s.max_writes_per_minute, s.max_hop_lag_ms,
                    s.max_receive_lag_ms, s.max_seconds_behind_source, s.max_transactions_behind,
                    s.max_bytes_behind, s.mean_writes_per_minute, s.mean_lag_ms);
}

auto position_fields(auto& p) {
    return std::tie(p.read_ms, p.gtid_executed, p.gtid_purged, p.errant, p.binlog_file, p.binlog_position,
                    p.workers);
}

auto detail_fields(auto& d) {
    return std::tie(d.severity, d.cause, d.muted, d.summary, d.evidence, d.gtids, d.tables, d.repair_sql,
                    d.facts);
}

auto diagnosis_fields(auto& d) {
    return std::tie(d.cause, d.summary, d.evidence, d.culprit, d.tables, d.repair_sql, d.facts);
}

template <typename Field>
auto stored(const Field& field) {
    if constexpr (std::is_same_v<Field, std::string>)
        return null_if_empty(field);
    else
        return Figure(field);
}

} // namespace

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

void Query::bind(const Sample& sample) {
    std::apply([this](const auto&... fields) { (bind(fields), ...); }, sample_fields(sample));
}

void Query::bind(const State& state) {
    std::apply([this](const auto&... fields) { (bind(stored(fields)), ...); }, state_fields(state));
}

void Query::bind(const Position& position) {
    std::apply([this](const auto&... fields) { (bind(stored(fields)), ...); }, position_fields(position));
}

void Query::bind(const FindingRow& detail) {
    std::apply([this](const auto&... fields) { (bind(stored(fields)), ...); }, detail_fields(detail));
}

void Query::bind(const DiagnosisRow& diagnosis) {
    std::apply([this](const auto&... fields) { (bind(stored(fields)), ...); }, diagnosis_fields(diagnosis));
}

void Query::bind(const LagRollup& summary) {
    std::apply([this](const auto&... fields) { (bind(fields), ...); }, summary_figures(summary));
    bind(null_if_empty(histogram_text(summary.histogram)));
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

void Query::take(Sample& sample) {
    std::apply([this](auto&... fields) { read(fields...); }, sample_fields(sample));
}

void Query::take(State& state) {
    std::apply([this](auto&... fields) { read(fields...); }, state_fields(state));
}

void Query::take(Position& position) {
    std::apply([this](auto&... fields) { read(fields...); }, position_fields(position));
}

void Query::take(FindingRow& detail) {
    std::apply([this](auto&... fields) { read(fields...); }, detail_fields(detail));
}

void Query::take(DiagnosisRow& diagnosis) {
    std::apply([this](auto&... fields) { read(fields...); }, diagnosis_fields(diagnosis));
}

void Query::take(LagRollup& summary) {
    std::apply([this](auto&... fields) { read(fields...); }, summary_figures(summary));
    std::string histogram;
    take(histogram);
    summary.histogram = parse_histogram(histogram);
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
