#include "models/mysql/connection_log.h"

#include "models/base/diagnostic_log.h"
#include "models/base/utf8.h"
#include "models/sql/masking.h"

#include <fmt/format.h>

namespace relaylens::mysql {
namespace {

constexpr std::size_t max_logged_sql_bytes = 3900;
constexpr std::size_t max_repeated_sql_bytes = 80;
constexpr std::size_t max_remembered_statements = 64;
constexpr std::chrono::milliseconds min_slow_statement{250};

std::string masked_for_log(std::string_view statement) {
    const auto head = whole_characters(statement, max_logged_sql_bytes);
    return sql::mask_sql(head) + (head.size() < statement.size() ? " …" : "");
}

} // namespace

ConnectionLog::~ConnectionLog() {
    if (open_)
        diagnostic("{}: closed", name_);
}

void ConnectionLog::opened(std::uint64_t connection_id, std::string_view user, std::string_view transport) {
    open_ = true;
    name_ += fmt::format(" #{}", connection_id);
    diagnostic("{}: opened in {:.1f} ms as {}; {}", name_, elapsed().count(), user, transport);
}

void ConnectionLog::refused(const ServerError& error) const {
    diagnostic("{}: not opened after {:.1f} ms, error {}: {}", name_, elapsed().count(), error.code(),
               sql::mask_message(error.what()));
}

void ConnectionLog::answered(std::string_view statement, std::span<const Result> results) {
    if (!diagnostics_enabled())
        return;
    const auto took = elapsed();
    std::size_t rows = 0;
    for (const Result& result : results)
        rows += result.rows.size();
    if (beginnings_.size() > max_remembered_statements)
        beginnings_.clear();
    const auto [beginning, is_new] = beginnings_.try_emplace(std::hash<std::string_view>()(statement));
    const bool slow = took >= min_slow_statement;
    if (!is_new && !slow)
        return diagnostic("{}: {:.1f} ms, rows {}, again: {}", name_, took.count(), rows, beginning->second);
    const std::string masked = masked_for_log(statement);
    beginning->second = beginning_of(masked, max_repeated_sql_bytes);
    if (slow)
        diagnostic("{}: {:.1f} ms, rows {}, slow: {}", name_, took.count(), rows, masked);
    else
        diagnostic("{}: {:.1f} ms, rows {}: {}", name_, took.count(), rows, masked);
}

void ConnectionLog::failed(std::string_view statement, unsigned error_number) const {
    if (diagnostics_enabled())
        diagnostic("{}: {:.1f} ms, error {}: {}", name_, elapsed().count(), error_number,
                   masked_for_log(statement));
}

} // namespace relaylens::mysql
