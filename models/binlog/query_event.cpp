#include "models/binlog/query_event.h"

#include "models/base/byte_scan.h"
#include "models/base/text.h"
#include "models/binlog/charset.h"
#include "models/binlog/inflate.h"
#include "models/sql/lexer.h"

namespace relaylens::binlog {
namespace {

using sql::is_one_of;

void skip_database_names(Cursor& variables) {
    constexpr unsigned max_listed = 16;
    const unsigned count = variables.u8();
    for (unsigned ended = 0; count <= max_listed && ended < count;)
        ended += variables.u8() == 0 ? 1 : 0;
}

/// False at a code that is unknown: variables have no length, so the rest cannot be found.
bool read_status_variable(Cursor& variables, Session& session) {
    switch (variables.u8()) {
    case 0: session.options = variables.u32(); break;
    case 1: session.sql_mode = variables.u64(); break;
    case 2: variables.take(variables.u8() + 1); break; // The catalog, in MySQL 5.0.3.
    case 3:
        session.auto_increment_increment = variables.u16();
        session.auto_increment_offset = variables.u16();
        break;
    case 4:
        session.client_collation = variables.u16();
        session.connection_collation = variables.u16();
        session.server_collation = variables.u16();
        break;
    case 5: session.time_zone = variables.take(variables.u8()); break;
    case 6: variables.take(variables.u8()); break; // The catalog.
    case 7: session.time_names_locale = variables.u16(); break;
    case 8: session.database_collation = variables.u16(); break;
    case 9:                           // The tables of a multi-table update.
    case 17:                          // The xid of a DDL statement.
    case 129: variables.u64(); break; // The same on MariaDB.
    case 10: variables.u32(); break;  // The event's size on the source.
    case 11:
        session.invoker_user = variables.take(variables.u8());
        session.invoker_host = variables.take(variables.u8());
        break;
    case 12: skip_database_names(variables); break;
    case 13:
    case 128: session.microseconds = static_cast<std::uint32_t>(variables.number(3)); break;
    case 16: session.explicit_timestamp_defaults = variables.u8() != 0; break;
    case 18: session.utf8mb4_collation = variables.u16(); break;
    case 19: session.require_primary_key = variables.u8() != 0; break;
    case 20: session.table_encryption = variables.u8() != 0; break;
    default: return false;
    }
    return true;
}

QueryKind classify_xa(std::string_view verb) {
    return is_one_of(verb, {"start", "begin"}) ? QueryKind::XaStart
           : is_one_of(verb, {"end"})          ? QueryKind::XaEnd
           : is_one_of(verb, {"prepare"})      ? QueryKind::XaPrepare
           : is_one_of(verb, {"commit"})       ? QueryKind::XaCommit
                                               : QueryKind::XaRollback;
}

} // namespace

Query parse_query(const Event& event, const Format& format, ByteBuffer& inflated) {
    Cursor body(event.body);
    Cursor head(body.take(format.post_header_size(event.type())));
    Query query;
    query.thread_id = head.u32();
    query.seconds = head.u32();
    const auto schema_size = head.u8();
    query.error_code = head.u16();
    query.status_variables = body.take(head.u16());
    query.schema = body.take(schema_size);
    body.u8();
    query.sql = body.rest();
    if (event.type() == EventType::CompressedQuery) {
        const Deflated deflated(query.sql);
        inflated.resize(deflated.size());
        deflated.inflate_into(inflated.data());
        query.sql = inflated.view();
    }
    query.kind = query.sql == "BEGIN" ? QueryKind::Begin : classify_sql(query.sql);
    return query;
}

Session parse_session(const Query& query) {
    Session session;
    Cursor variables(query.status_variables);
    while (!variables.at_end() && read_status_variable(variables, session)) {
    }
    return session;
}

std::string sql_text(const Query& query) {
    return std::string(SqlText(query).view());
}

SqlText::SqlText(const Query& query) : stored_(query.sql), schema_(query.schema) {
    const Session session = parse_session(query);
    if (session.sql_mode)
        mode_ = sql::Mode::of(*session.sql_mode);
    const auto collation = session.client_collation;
    // A query does not say which product wrote it, and the two agree wherever both know a client's collation.
    const Charset* charset = collation ? Charset::of_collation(*collation, false) : nullptr;
    if (collation && !charset)
        charset = Charset::of_collation(*collation, true);
    if (!charset || charset->is_utf8() || charset->is_binary() ||
        (charset->extends_ascii() && is_ascii(stored_)))
        return;
    std::string& text = converted_.emplace();
    for (Bytes rest = query.sql; !charset->convert(rest, text); rest.remove_prefix(1))
        text += rest[0];
    // A backslash here may have been, or been part of, a character of two bytes for the server.
    if (charset->width() > 1 && mode_.backslash == sql::Mode::Backslash::Escapes && text.contains('\\'))
        mode_.backslash = sql::Mode::Backslash::Unknown;
}

QueryKind classify_sql(std::string_view sql) {
    sql::Lexer lexer(sql);
    const auto verb = lexer.verb().text;
    if (sql::is_dml_verb(verb))
        return QueryKind::Statement;
    if (is_one_of(verb, {"commit"}))
        return QueryKind::Commit;
    if (is_one_of(verb, {"begin"}))
        return QueryKind::Begin;
    if (is_one_of(verb, {"savepoint", "release"}))
        return QueryKind::Savepoint;
    if (is_one_of(verb, {"xa"}))
        return classify_xa(lexer.next().text);
    if (!is_one_of(verb, {"rollback"}))
        return QueryKind::Ddl;
    const bool partly = is_one_of(lexer.next().text, {"to"}) || is_one_of(lexer.next().text, {"to"});
    return partly ? QueryKind::RollbackToSavepoint : QueryKind::Rollback;
}

std::string xa_id_in(std::string_view sql) {
    return lowercase(trimmed(sql.substr(std::min(sql.find(' ', 3), sql.size()))));
}

} // namespace relaylens::binlog
