#pragma once

#include "models/mysql/connection.h"
#include "models/recovery/later_writes.h"
#include "models/recovery/row.h"

namespace relaylens::recovery {

/// Asks a server whether rows are as their latest selected change left them. That finds what no row event
/// shows: cascades, statements, and writes without the binlog. What it cannot ask is left to the script.
class LiveRows {
public:
    /// Both must outlive it.
    LiveRows(mysql::Connection& connection, LaterWrites& writes);

    /// `undo` is the change that takes back the one at `index`.
    void add(std::size_t index, const SqlTable& table, const RowChange& undo);
    /// Without a key, a second run of a script would find other, equal rows. This counts the copies of the
    /// row that `undo` is about, and returns a check that fails once it has been made; empty if none is
    /// needed or possible.
    std::string first_run_check(const SqlTable& table, const RowChange& undo);
    /// Asks for those that still wait.
    void finish();

private:
    struct Question {
        std::size_t index;
        bool must_exist;
    };
    struct Batch {
        std::vector<Question> questions;
        std::string cases, keys;
        bool unreadable = false;
    };

    /// Nothing if the server will not or cannot answer in time.
    std::optional<mysql::Result> try_query(const std::string& sql);
    void ask(const SqlTable& table, Batch& batch);

    mysql::Connection& connection_;
    LaterWrites& writes_;
    RowStatements rows_;
    std::map<const SqlTable*, Batch> batches_;
};

} // namespace relaylens::recovery
