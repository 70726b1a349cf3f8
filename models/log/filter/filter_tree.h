#pragma once

#include "models/log/filter/filter.h"
#include "models/log/filter/filter_literal.h"

#include <atomic>
#include <mutex>

namespace relaylens::log {

enum class Relation : std::uint8_t { Equal, Unequal, Less, LessOrEqual, Greater, GreaterOrEqual, Contains };

/// A name with wildcards: the case-folded pieces around them.
struct NamePattern {
    std::vector<std::string> pieces{"", ""};

    bool matches(std::string_view name) const;
};

/// What the threads that test rows have learnt of a column.
struct ColumnSearch {
    std::atomic<bool> found = false;
    std::atomic<bool> missed = false; ///< Set once `complaint` has been.
    std::once_flag first_miss;
    std::string complaint;
};

/// A column, by name or as "@2".
struct ColumnReference {
    NamePattern name;
    std::optional<std::size_t> index;
    std::string typed;
    std::unique_ptr<ColumnSearch> search = std::make_unique<ColumnSearch>();
};

namespace term {

struct All {
    std::vector<FilterNode> operands;
};
struct Any {
    std::vector<FilterNode> operands;
};
struct Not {
    std::unique_ptr<FilterNode> operand;
};

struct Gtids {
    gtid::GtidSet set;
};
struct MariadbGtids {
    gtid::MariadbGtid first;
    std::uint64_t last_sequence = 0;
};
struct Count {
    enum class Of : std::uint8_t { ServerId, Rows, Size };
    Of of = Of::Rows;
    Relation relation = Relation::Equal;
    std::uint64_t number = 0;
};
struct Time {
    Relation relation = Relation::Equal;
    WallTime time;
};
struct Position {
    Relation relation = Relation::Equal;
    FilePosition place;
};

struct Table {
    NamePattern schema;
    std::optional<NamePattern> name;
};
struct Type {
    ChangeType type = ChangeType::Insert;
};
struct Unsafe {};
struct Sql {
    std::string folded;
};
struct Word {
    std::string folded;
};
struct Changed {
    ColumnReference column;
};
struct Value {
    bool in_before = true;
    bool in_after = true;
    ColumnReference column;
    Relation relation = Relation::Equal;
    FilterLiteral literal;
};

} // namespace term

struct FilterNode {
    std::variant<term::All, term::Any, term::Not, term::Gtids, term::MariadbGtids, term::Count, term::Time,
                 term::Position, term::Table, term::Type, term::Unsafe, term::Sql, term::Word, term::Changed,
                 term::Value>
        term;
};

/// `text` must not be blank. Throws FilterError.
FilterNode parse_filter(std::string_view text, WallTime now, Zone zone);

} // namespace relaylens::log
