#pragma once

#include "tests/integration/recovery/support/rows.h"

namespace relaylens::test::undo {

enum class ConflictPolicy { Refuse, Keep, Overwrite };

/// What a later write can do to the mistake's rows, the plainest first.
enum class Conflict {
    SameColumn,
    RowDeleted,
    InsertedRowChanged,
    RowUnrecognisable, ///< Its key has changed, or it has none and has changed.
    KeyTaken,
    Constraint, ///< By a unique or foreign key, the write depends on the mistake.
    ClockOnly,  ///< Both set an ON UPDATE CURRENT_TIMESTAMP column.
};

/// One statement on one server.
struct Step {
    Rows before;
    Effect effect;
};

/// A row that the mistake changed.
struct MistakenRow {
    bool existed = false;
    /// What the updated columns held before.
    std::map<ColumnNumber, std::string> old_cells;
    /// Deleted and inserted again by the mistake. The log may or may not show that as an update.
    bool replaced = false;
    /// Whether a later write has left it open which row, if any, is the mistake's.
    bool ambiguous = false;
    bool written_later = false;
    std::set<ColumnNumber> later_columns;
};

/// Decides what conflicts with the mistake, by what each statement was seen to do to the two servers.
class ConflictRule {
public:
    explicit ConflictRule(const Schema& schema) : schema_(schema) {}

    void add_mistake(const Step& step, bool is_replace);
    void add_later_write(const Step& subject, const Step& oracle, const Rows& subject_now);
    /// A later statement that the subject took and the oracle turned down.
    void add_failure_on_oracle(std::string_view message, const Effect& on_subject);

    const std::map<RowId, MistakenRow>& rows() const { return rows_; }
    const std::set<Conflict>& conflicts() const { return conflicts_; }
    /// Whether an undo that succeeds without --conflicts has passed one over.
    bool must_refuse() const { return must_refuse_; }
    /// Whether a later write has done one thing here and another there. Any more would blur the oracle.
    bool diverged() const { return diverged_; }
    /// Whether a later write rules out a state that the mistake passed through, as an undo does too.
    bool blocks_the_way_back() const { return blocks_the_way_back_; }
    /// The later rows that hold a key which the mistake had freed.
    const std::set<RowId>& key_takers() const { return key_takers_; }

    /// What the mistake did to each table, and which of its columns it updated.
    const std::map<TableNumber, std::set<Operation>>& operations() const { return operations_; }
    bool updated(TableNumber table, ColumnNumber column) const;

private:
    void add_later_change(RowId id, const RowChange& change, const Copies& here, const Copies& there);
    bool collides_with_a_version(RowId id, const Row& row) const;
    bool was_parent_of_a_version(RowId id, const Row& row) const;
    bool refers_to_mistaken_key(RowId id, const Rows& subject, const Rows& oracle) const;

    const Schema& schema_;
    std::map<RowId, MistakenRow> rows_;
    std::map<TableNumber, std::set<Operation>> operations_;
    std::set<Conflict> conflicts_;
    std::set<RowId> key_takers_;
    bool must_refuse_ = false;
    bool diverged_ = false;
    /// Each version of a row that the mistake changed or deleted.
    std::multimap<RowId, Row> versions_;
    bool blocks_the_way_back_ = false;
};

} // namespace relaylens::test::undo
