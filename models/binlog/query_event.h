#pragma once

#include "models/base/byte_buffer.h"
#include "models/binlog/event.h"
#include "models/sql/statement_text.h"

#include <optional>

namespace relaylens::binlog {

enum class QueryKind : std::uint8_t {
    Begin,
    Commit,
    Rollback,
    Savepoint,
    RollbackToSavepoint,
    XaStart,
    XaEnd,
    XaPrepare,
    XaCommit,
    XaRollback,
    Ddl,       ///< Changes definitions or accounts, or administers: CREATE, TRUNCATE, GRANT, FLUSH...
    Statement, ///< Changes rows, in statement format.
};

/// A Query, a compressed Query, or the Execute_load_query of LOAD DATA.
struct Query {
    QueryKind kind = QueryKind::Statement;
    std::uint32_t thread_id = 0;
    std::uint32_t seconds = 0; ///< How long it ran.
    std::uint16_t error_code = 0;
    Bytes status_variables;
    Bytes schema;
    Bytes sql; ///< In the client's character set: see `sql_text`.
};

/// `inflated` receives the SQL of a compressed event.
Query parse_query(const Event& event, const Format& format, ByteBuffer& inflated);

/// The settings of the connection that ran a query, as far as they were logged.
struct Session {
    std::optional<std::uint32_t> options; ///< See session_option.
    std::optional<std::uint64_t> sql_mode;
    std::optional<std::uint16_t> auto_increment_increment, auto_increment_offset;
    std::optional<std::uint16_t> client_collation, connection_collation, server_collation;
    std::optional<std::uint16_t> database_collation, utf8mb4_collation;
    std::optional<std::uint16_t> time_names_locale;
    std::optional<Bytes> time_zone;
    std::optional<std::uint32_t> microseconds; ///< To add to the event's timestamp.
    std::optional<Bytes> invoker_user, invoker_host;
    std::optional<bool> explicit_timestamp_defaults, require_primary_key, table_encryption;
};

namespace session_option {
constexpr std::uint32_t auto_is_null = 1U << 14;
constexpr std::uint32_t no_foreign_key_checks = 1U << 26;
constexpr std::uint32_t no_unique_checks = 1U << 27;
} // namespace session_option

Session parse_session(const Query& query);

/// The statement in UTF-8. Bytes that are no text in the client's character set stay as they are.
std::string sql_text(const Query& query);

/// The same without a copy, where none is needed. It must not outlive the query's bytes.
class SqlText {
public:
    explicit SqlText(const Query& query);

    std::string_view view() const { return converted_ ? *converted_ : stored_; }
    /// For the functions of models/sql, with the schema and the sql_mode that it ran with.
    operator sql::StatementText() const { return {view(), schema_, mode_}; }
    sql::Mode mode() const { return mode_; }

private:
    Bytes stored_;
    Bytes schema_;
    sql::Mode mode_;
    std::optional<std::string> converted_;
};

QueryKind classify_sql(std::string_view sql);

/// What follows the first two words of an XA statement, in lower case: the id in "XA COMMIT X'61',X'',1".
std::string xa_id_in(std::string_view sql);

} // namespace relaylens::binlog
