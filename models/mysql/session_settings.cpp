#include "models/mysql/session_settings.h"

#include "models/mysql/cells.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

namespace relaylens::mysql {
namespace {

// DEFAULT would mean the server's value, and under MariaDB's EMPTY_STRING_IS_NULL '' would mean NULL.
// The session of a laptop that went to sleep counts against MAX_USER_CONNECTIONS until wait_timeout.
constexpr std::string_view common_settings =
    "sql_mode = 0, autocommit = 1, completion_type = 0, sql_select_limit = 18446744073709551615, "
    "max_join_size = 18446744073709551615, sql_big_selects = 1, sql_auto_is_null = 0, sql_safe_updates = 0, "
    "sql_buffer_result = 0, sql_quote_show_create = 1, sql_notes = 0, "
    "time_zone = '+00:00', lc_messages = 'en_US', lc_time_names = 'en_US', div_precision_increment = 4, "
    "group_concat_max_len = 1073741824, max_sort_length = 1024, wait_timeout = 600, net_read_timeout = 30, "
    "net_write_timeout = 60";

struct SessionSetting {
    std::string_view name;
    std::string_view value; ///< As SHOW VARIABLES spells it.
};

constexpr auto optional_settings = std::to_array<SessionSetting>({
    {"big_tables", "OFF"},
    {"default_regex_flags", ""},
    {"group_replication_consistency", "EVENTUAL"}, // Others make a read wait for the group.
    {"information_schema_stats_expiry", "0"},      // Others give old sizes, and store new ones.
    {"old_mode", ""},
    {"profiling", "OFF"},
    {"query_cache_type", "OFF"},
    {"show_create_table_verbosity", "OFF"},
    {"show_gipk_in_create_table_and_information_schema", "ON"},
    {"system_versioning_asof", "DEFAULT"},
    {"terminology_use_previous", "NONE"},
    {"use_secondary_engine", "OFF"},
    {"wsrep_sync_wait", "0"},
});

std::int64_t timeout_seconds(const ConnectionOptions& options) {
    return options.statement_timeout.value_or(options.read_timeout).count();
}

} // namespace

std::string first_session_settings(const ConnectionOptions& options) {
    // The ROLLBACK comes first, since autocommit = 1 would commit what init_connect has left open. Older
    // servers do not know the library's default collation, and would silently speak latin1.
    return fmt::format("ROLLBACK AND NO CHAIN NO RELEASE;UNLOCK TABLES;SET NAMES utf8mb4;"
                       "SET SESSION {0}, lock_wait_timeout = {1}, innodb_lock_wait_timeout = {1};"
                       "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
                       common_settings, std::max<std::int64_t>(timeout_seconds(options) / 2, 1));
}

std::string statement_timeout_setting(const replication::Dialect& dialect, const ConnectionOptions& options) {
    return fmt::format("SET SESSION {} = {}", dialect.queries.statement_timeout,
                       timeout_seconds(options) * dialect.queries.timeout_units_per_second);
}

std::string show_session_settings() {
    return fmt::format("SHOW VARIABLES WHERE Variable_name IN ('init_connect', 'secure_timestamp', '{}')",
                       fmt::join(optional_settings | std::views::transform(&SessionSetting::name), "', '"));
}

std::string further_session_settings(const Result& shown) {
    std::map<std::string, std::string_view, std::less<>> found;
    for (const auto& row : shown.rows)
        found[lowercase(text_in(row.at(0)))] = text_in(row.at(1));
    std::vector<std::string> changes;
    for (const auto& [name, value] : optional_settings) {
        if (const auto now = found.find(name); now != found.end() && now->second != value)
            changes.push_back(fmt::format("{} = {}", name, value.empty() ? "''" : value));
    }
    // Only init_connect can have stopped the session's clock.
    if (!found["init_connect"].empty() && found.try_emplace("secure_timestamp", "NO").first->second == "NO")
        changes.emplace_back("timestamp = DEFAULT");
    return changes.empty() ? "" : fmt::format("SET SESSION {}", fmt::join(changes, ", "));
}

} // namespace relaylens::mysql
