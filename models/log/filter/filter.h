#pragma once

#include "models/binlog/decoder.h"
#include "models/log/place.h"
#include "models/sql/table_name.h"

#include <span>

namespace relaylens::log {

/// A mistake in a filter. The message says what was expected.
class FilterError : public UsageError {
public:
    FilterError(std::size_t column, std::size_t length, const std::string& problem);

    /// In characters, counted from 1. Past the end if something is missing there.
    std::size_t column() const { return column_; }
    std::size_t length() const { return length_; }

private:
    std::size_t column_;
    std::size_t length_;
};

/// The first three are those of binlog::RowAction.
enum class ChangeType : std::uint8_t { Insert, Update, Delete, Ddl, Statement };

/// What is known of a transaction without reading its changes. Leave out what is not.
struct TransactionFacts {
    std::optional<binlog::TransactionId> id;
    std::optional<WallTime> time;
    std::optional<std::uint32_t> server_id;
    std::optional<std::uint64_t> rows;
    std::optional<std::uint64_t> size;
    std::optional<FilePosition> place;
    /// Every type of change that it has, and every table that these are on. Give the tables only if all its
    /// changes are rows.
    std::span<const ChangeType> types;
    std::span<const sql::TableName> tables;
};

TransactionFacts facts_of(const binlog::Transaction& transaction);

enum class Verdict : std::uint8_t { No, Unknown, Yes };

struct FilterNode;

/// A compiled filter. Copies are cheap, and any number of threads may use one.
class Filter {
public:
    /// Matches everything, as blank text does.
    Filter() = default;
    /// Ages such as 2h count back from `now`, and a time without a zone is in `zone`. Throws FilterError.
    static Filter parse(std::string_view text, WallTime now = wall_now(), Zone zone = Zone::Local);

    bool empty() const { return !root_; }
    /// Whether it asks for a transaction's rows or size, which the facts must then include.
    bool needs_totals() const { return needs_totals_; }
    /// Whether it can tell one change of a transaction from another.
    bool needs_changes() const { return needs_changes_; }
    /// Whether it looks at values, which need their table's definition.
    bool needs_values() const { return needs_values_; }
    /// Whether its text may hold what rows hold, and so should not be saved.
    bool quotes_data() const { return quotes_data_; }
    /// A sentence for each column that it or a copy has sought in some rows, and found in none of them.
    std::vector<std::string> missing_columns() const;

    /// Whether the transaction has a matching change. If Unknown, use a ChangeMatcher or a ChangeSearch.
    Verdict judge(const TransactionFacts& facts) const;

private:
    friend class ChangeMatcher;

    std::shared_ptr<const FilterNode> root_;
    bool needs_totals_ = false;
    bool needs_changes_ = false;
    bool needs_values_ = false;
    bool needs_column_names_ = false;
    bool quotes_data_ = false;
};

/// Tests the changes of one transaction after another, for one thread.
class ChangeMatcher {
public:
    explicit ChangeMatcher(Filter filter) : filter_(std::move(filter)) {}

    /// `facts` must have those of `facts_of`, and the totals if the filter needs them.
    void begin(TransactionFacts facts);
    /// The statement behind the rows that follow, where the server logs it.
    void set_rows_query(std::string_view sql);

    /// For all rows of the event, without decoding one.
    Verdict judge(const binlog::RowsEvent& event) const;
    bool matches(const binlog::RowsEvent& event, const binlog::Row& row) const;
    /// False for what only steers a transaction, such as SAVEPOINT and XA END.
    bool matches(const binlog::Query& query) const;

private:
    Verdict judge(const binlog::RowsEvent& event, const binlog::Row* row) const;

    Filter filter_;
    TransactionFacts facts_;
    /// The filter's texts that the statement behind the rows contains. It is searched once, not for each row.
    std::vector<const std::string*> in_rows_query_;
};

/// A visitor that looks for a matching change. It decodes rows only where it must, and none after a match.
class ChangeSearch : public binlog::Visitor {
public:
    explicit ChangeSearch(Filter filter) : matcher_(std::move(filter)) {}

    /// Of the transaction that comes next, if the filter needs them.
    void set_totals(std::uint64_t rows, std::uint64_t size);
    /// In the latest transaction.
    bool found() const { return found_; }

    void on_begin(const binlog::Transaction& transaction) override;
    void on_event(const binlog::Event& event) override;
    void on_rows(const binlog::Transaction& transaction, const binlog::RowsEvent& event) override;
    void on_statement(const binlog::Transaction& transaction, const binlog::Statement& statement) override;

private:
    ChangeMatcher matcher_;
    binlog::RowReader reader_;
    std::optional<std::uint64_t> rows_, size_;
    bool found_ = false;
};

/// From `start` up to, and without, `end`, in bytes.
struct TextSpan {
    std::size_t start = 0, end = 0;
};

/// Where the keywords and fields of a filter are, as far as it is free of mistakes.
std::vector<TextSpan> filter_keyword_spans(std::string_view text);
/// For completion: "schema:", "type:delete", "rows", "and"...
std::span<const std::string_view> filter_keywords();
/// `text` as a value or a phrase to search for, in quotes if it needs them.
std::string filter_text(std::string_view text);
/// A schema, table or column name that matches only itself, in backticks if it needs them.
std::string filter_name(std::string_view name);

} // namespace relaylens::log
