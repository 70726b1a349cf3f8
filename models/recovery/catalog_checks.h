#pragma once

#include "models/binlog/rows_event.h"

// What a script asks information_schema when it runs, since the schema may have changed by then, and its
// account may see more than ours. Each check is an SQL expression for ScriptGuard::stop_if. A server hides
// what an account may not see, so each also fails if the account could have missed something.
namespace relaylens::recovery {

/// A statement that keeps DDL off the table until the transaction ends, so that checks stay true.
std::string lock_definition(const binlog::Table& table);

/// A condition, not a check: the account or one of its active roles has `privilege` on *.*.
std::string has_global_privilege(std::string_view privilege);

/// For a script that is not ASCII: under LANG=C, a client's line editor drops the rest of what is pasted.
constexpr std::string_view text_check =
    "IF(HEX('é') = 'C3A9', NULL, 'the client has altered text that is not ASCII. "
    "Pipe the script in, or use a UTF-8 locale')";

/// No trigger would fire for `action`.
std::string trigger_check(const binlog::Table& table, binlog::RowAction action);
/// Its changes can be rolled back.
std::string engine_check(const binlog::Table& table);
/// It has no more columns than were logged, and `columns` have their logged places, names and types.
std::string columns_check(const binlog::Table& table, std::span<const std::size_t> columns);

/// None of `columns` is generated, which a log does not tell.
std::string generated_check(const binlog::Table& table, std::span<const std::size_t> columns);

/// What a script does to rows that foreign keys may refer to.
struct ParentChange {
    const binlog::Table* table = nullptr;
    bool deletes = false;
    std::vector<std::string> columns; ///< Those that it updates.
};

/// None of these would cascade. One check takes all tables, as some servers open every table to answer.
std::string cascade_check(std::span<const ParentChange> changes);
/// The account sees the foreign keys of all schemas. `cascade_check` includes this.
std::string sees_all_keys_check();
/// No index, or no unique one, has one of `change.columns`; so no foreign key can have referred to them.
std::string unindexed_check(const ParentChange& change, bool unique_only);

/// An expression for the start of a query, which the WHERE of one row of `table` and " FOR UPDATE" complete.
/// That query sets @rl_referred to whether any other row refers to the row through a foreign key.
std::string referrers_query(const binlog::Table& table);

} // namespace relaylens::recovery
