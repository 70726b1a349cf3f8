#pragma once

#include "models/binlog/decoder.h"
#include "models/binlog/row_counter.h"

// The part of a transaction that an answer shows, with counts of the rest.
namespace relaylens::trace {

/// A changed row that outlasts its event.
class KeptRow {
public:
    KeptRow(const binlog::RowsEvent& event, const binlog::Row& row);

    const std::shared_ptr<const binlog::Table>& table() const { return table_; }
    binlog::RowAction action() const { return action_; }
    /// The result is good while this is, and until `reader` is used again.
    const binlog::Row& read(binlog::RowReader& reader) const;

private:
    std::shared_ptr<const binlog::Table> table_;
    binlog::RowAction action_;
    bool partial_json_;
    std::string before_columns_, after_columns_, bytes_;
};

/// One column of a changed row, in words. A value that is not there is empty.
struct Field {
    std::string column;
    bool key = false;
    bool changed = false;
    std::optional<std::string> before, after, on_replica;
};

/// A row or a statement.
struct Change {
    std::string verb;    ///< "INSERT", "UPDATE", "DELETE", "DDL" or "SQL"
    std::string table;   ///< Of a statement, those that it writes to.
    std::string subject; ///< "id = 7", or the start of the statement.
    std::string sql;     ///< The statement, also that behind a row if the server logs it.
    std::vector<Field> fields;
    std::optional<KeptRow> row;
    std::uint64_t number = 0; ///< How many changes of its transaction come before it.
    bool in_failing_event = false;
    bool after_gap = false; ///< Rows that are not kept, or statements, come before it.
    std::string trouble;    ///< Why it cannot be applied, where that is known.
};

struct Excerpt {
    static constexpr std::size_t max_changes = 1000;

    binlog::Transaction head;
    std::uint64_t end_position = 0; ///< As far as is known.
    std::vector<Change> changes;    ///< The first ones, and those of the failing event.
    binlog::RowCounter rows;
    std::uint64_t statements = 0; ///< That change rows.
    std::uint64_t ddl = 0;
    std::uint64_t maintenance = 0; ///< FLUSH, ANALYZE and OPTIMIZE, which change no data.
    bool whole = false;            ///< If not, the counts are lower bounds.

    /// Its GTID, or else FILE:POS.
    std::string place() const;
    std::uint64_t change_count() const;
};

/// "2 rows inserted into shop.orders, 1 row updated in shop.items and 1 DDL statement", or "nothing".
std::string describe_changes(std::span<const Excerpt> transactions);

Change change_of(const binlog::RowsEvent& event, const binlog::Row& row);
/// Empty for one that only steers its transaction, as SAVEPOINT does.
std::optional<Change> change_of(const binlog::Query& query);
bool is_maintenance(const binlog::Query& query);

} // namespace relaylens::trace
