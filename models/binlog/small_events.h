#pragma once

#include "models/binlog/event.h"

#include <optional>
#include <vector>

namespace relaylens::binlog {

/// Where a Rotate points, or how far a heartbeat says the log has come.
struct LogPlace {
    Bytes file;
    std::uint64_t position = 0;
};

LogPlace parse_rotate(const Event& event);
LogPlace parse_heartbeat(const Event& event);

/// The statement that a Rows_query or Annotate_rows event quotes.
Bytes parse_rows_query(const Event& event);

/// A Begin_load_query or Append_block: the next part of the file that a LOAD DATA reads.
struct FileBlock {
    std::uint32_t file_id = 0;
    Bytes data;
};

FileBlock parse_file_block(const Event& event);

struct XaPrepare {
    bool one_phase = false; ///< Then it is committed already.
    std::string xa_id;      ///< As in SQL: X'6b657074',X'',1

    /// The statement that the event stands for.
    std::string sql() const {
        return one_phase ? "XA COMMIT " + xa_id + " ONE PHASE" : "XA PREPARE " + xa_id;
    }
};

XaPrepare parse_xa_prepare(const Event& event);
std::string xa_id_text(std::uint32_t format_id, Bytes global_id, Bytes branch);

/// The server says that changes are missing from the log here.
std::string parse_incident(const Event& event);

struct UserVariable {
    std::string name;
    std::string literal;         ///< As SQL: NULL, -7, 1.5, 1.5e0 or _latin1 X'e9'.
    std::uint32_t collation = 0; ///< Of a string; else 0.
};

/// What Intvar, Rand and User_var events set for the statement after them.
struct StatementContext {
    std::optional<std::uint64_t> insert_id, last_insert_id;
    std::optional<std::array<std::uint64_t, 2>> rand_seeds;
    std::vector<UserVariable> variables;

    bool empty() const { return !insert_id && !last_insert_id && !rand_seeds && variables.empty(); }
    /// Takes in an event of one of those three types.
    void add(const Event& event, const Format& format);
};

} // namespace relaylens::binlog
