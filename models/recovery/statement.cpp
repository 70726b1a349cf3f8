#include "models/recovery/statement.h"

#include "models/base/byte_scan.h"
#include "models/base/digits.h"
#include "models/base/sql_quoting.h"
#include "models/binlog/valid_utf8.h"
#include "models/recovery/literal.h"
#include "models/sql/lexer.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::recovery {
namespace {

/// MySQL 8.0 removed these modes, and refuses their bits.
constexpr std::uint64_t retired_sql_modes = 0x1003FF00;
constexpr std::uint16_t default_utf8mb4_collation = 255;

namespace mariadb_option {
constexpr std::uint32_t no_check_constraints = 1U << 15;
constexpr std::uint32_t explicit_timestamp_defaults = 1U << 24;
constexpr std::uint32_t if_exists = 1U << 28;
} // namespace mariadb_option

template <typename... Arguments>
void print(TextBuffer& out, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::memory_buffer text;
    fmt::format_to(fmt::appender(text), format, std::forward<Arguments>(arguments)...);
    out.append({text.data(), text.size()});
}

/// Of DDL, stored programs and some others cannot be; that of tables can.
bool can_be_prepared(const binlog::Query& query) {
    if (query.kind != binlog::QueryKind::Ddl)
        return true;
    sql::Lexer lexer(query.sql);
    lexer.next();
    return sql::continues_with_table(lexer);
}

/// The client drops carriage returns, stops at a zero byte, and takes a backslash for its own command
/// wherever it misjudges the quotes.
bool client_may_alter(std::string_view sql, bool sent_as_utf8) {
    const auto is_risky = [](ByteBlock block) {
        return (((block & ~0x1F) == 0) & (block != '\n') & (block != '\t')) | (block == '\\');
    };
    return any_byte(sql, is_risky) || !(is_ascii(sql) || (sent_as_utf8 && binlog::is_valid_utf8(sql)));
}

void write_variables(TextBuffer& out, const binlog::StatementContext& context) {
    for (const auto& variable : context.variables) {
        if (variable.collation == 0)
            print(out, "SET @{} = {};\n", script_name(variable.name), variable.literal);
        else
            print(out, "SET collation_connection = {}; SET @{} = CAST({} AS CHAR);\n", variable.collation,
                  script_name(variable.name), variable.literal);
    }
}

/// A SET statement, left open for more.
void write_settings(TextBuffer& out, const binlog::Statement& statement, const binlog::Session& session,
                    bool written_by_mariadb) {
    const auto set = [&](std::string_view name, const auto& value) {
        if (!value)
            return;
        out.append(", ");
        out.append(name);
        out.append(" = ");
        out.advance_to(write_unsigned(out.room(max_number_size), *value));
    };
    print(out, "SET timestamp = {}.{:06}", statement.event.timestamp(), session.microseconds.value_or(0));
    set("sql_mode", session.sql_mode);
    if (!written_by_mariadb && (session.sql_mode.value_or(0) & retired_sql_modes) != 0)
        print(out, " /*!80005 & ~{} */", retired_sql_modes);
    if (session.time_zone) {
        out.append(", time_zone = ");
        write_text_literal(out, *session.time_zone);
    }
    const auto options = session.options.value_or(0);
    if ((options & binlog::session_option::no_foreign_key_checks) != 0)
        out.append(", foreign_key_checks = 0");
    if ((options & binlog::session_option::auto_is_null) != 0)
        out.append(", sql_auto_is_null = 1");
    if (written_by_mariadb) {
        print(out,
              " /*M!100201 , check_constraint_checks = {:d} */ /*M!100502 , sql_if_exists = {:d} */"
              " /*M!101001 , explicit_defaults_for_timestamp = {:d} */",
              (options & mariadb_option::no_check_constraints) == 0,
              (options & mariadb_option::if_exists) != 0,
              (options & mariadb_option::explicit_timestamp_defaults) != 0);
    }
    set("explicit_defaults_for_timestamp", session.explicit_timestamp_defaults);
    set("auto_increment_increment", session.auto_increment_increment);
    set("auto_increment_offset", session.auto_increment_offset);
    set("lc_time_names", session.time_names_locale);
    set("collation_connection", session.connection_collation);
    set("collation_server", session.server_collation);
    // Setting it takes a privilege.
    if (session.utf8mb4_collation.value_or(default_utf8mb4_collation) != default_utf8mb4_collation)
        print(out, " /*!80011 , default_collation_for_utf8mb4 = {} */", *session.utf8mb4_collation);
}

/// The very next statement uses these up.
void write_generators(TextBuffer& out, const binlog::StatementContext& context) {
    if (context.last_insert_id)
        print(out, "SET last_insert_id = {};\n", *context.last_insert_id);
    if (context.insert_id)
        print(out, "SET insert_id = {};\n", *context.insert_id);
    if (context.rand_seeds)
        print(out, "SET rand_seed1 = {}, rand_seed2 = {};\n", (*context.rand_seeds)[0],
              (*context.rand_seeds)[1]);
}

void write_delimited(TextBuffer& out, std::string_view sql) {
    const std::string_view after_comment = sql.contains("--") || sql.contains('#') ? "\n" : "";
    if (!sql.contains(';')) {
        out.append(sql);
        out.append(after_comment);
        return out.append(";\n");
    }
    std::string delimiter = ";;";
    for (unsigned number = 0; sql.contains(delimiter); ++number)
        delimiter = fmt::format(";{};", number);
    print(out, "DELIMITER {}\n", delimiter);
    out.append(sql);
    print(out, "\n{}\nDELIMITER ;\n", delimiter);
}

/// MySQL logs CREATE TABLE ... SELECT with an ending that only a replica may send.
std::string_view runnable_text(const binlog::Query& query) {
    constexpr std::string_view ending = " START TRANSACTION";
    const bool has_ending = query.sql.starts_with("CREATE TABLE") && query.sql.ends_with(ending);
    return query.sql.substr(0, query.sql.size() - (has_ending ? ending.size() : 0));
}

} // namespace

std::string may_write(std::string_view condition, bool written_by_mariadb) {
    return fmt::format("{} = (NOT ({}))",
                       written_by_mariadb ? "tx_read_only"
                                          : "/*!50720 transaction_read_only */ /*M! tx_read_only */",
                       condition);
}

void write_logged_statement(TextBuffer& out, ScriptGuard& guard, const binlog::Statement& statement,
                            bool written_by_mariadb) {
    const auto& query = statement.query;
    if (statement.event.type() == binlog::EventType::ExecuteLoadQuery)
        throw Inexact("LOAD DATA was logged as a statement, and needs its file. Replay it with mysqlbinlog");
    if (query.error_code != 0)
        throw Inexact(fmt::format("a statement failed part-way with error {}", query.error_code));

    const auto session = binlog::parse_session(query);
    const auto* charset =
        binlog::Charset::of_collation(session.client_collation.value_or(0), written_by_mariadb);
    const bool sent_as_utf8 = charset && charset->is_utf8();
    std::string_view sql = runnable_text(query);
    std::string utf8;
    bool converted = false;
    bool prepared = client_may_alter(sql, sent_as_utf8);
    if (prepared && !can_be_prepared(query)) {
        prepared = false;
        if (!sent_as_utf8 && !is_ascii(sql)) {
            sql = utf8 = binlog::sql_text(query);
            converted = true;
        }
        if (sql.contains('\0'))
            throw Inexact("a statement has a zero byte, which the mysql client would not pass on");
    }

    if (!query.schema.empty() && (statement.event.flags() & binlog::event_flag::suppress_use) == 0) {
        print(out, "USE {};\n", script_name(query.schema));
        guard.stop_if(out, fmt::format("IF(LOWER(DATABASE()) = LOWER({}), NULL, 'its schema cannot be used')",
                                       sql_string(query.schema)));
    }
    if (prepared) {
        out.append("SET @relaylens_statement = CAST(");
        binlog::is_valid_utf8(sql) ? write_text_literal(out, sql) : write_bytes_literal(out, sql);
        out.append(" AS BINARY);\n");
    }
    write_variables(out, statement.context);
    const bool uses_thread = (statement.event.flags() & binlog::event_flag::thread_specific) != 0;
    if (uses_thread && (query.kind != binlog::QueryKind::Ddl || !sql.starts_with("DROP TABLE")))
        print(out, "SET pseudo_thread_id = {};\n", query.thread_id);
    write_settings(out, statement, session, written_by_mariadb);
    if (session.client_collation && !converted)
        print(out, ", character_set_client = {}", *session.client_collation);
    out.append(';');
    guard.advance(out, ScriptGuard::Expect::NoError);
    if (prepared)
        guard.run(out, "PREPARE relaylens FROM @relaylens_statement");
    print(out, "SET {};\n", may_write(fmt::format("@rl_step <=> {}", guard.step()), written_by_mariadb));
    write_generators(out, statement.context);
    write_delimited(out, prepared ? "EXECUTE relaylens" : sql);
    guard.advance(out, ScriptGuard::Expect::AnyResult);
}

} // namespace relaylens::recovery
