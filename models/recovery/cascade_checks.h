#pragma once

#include "models/recovery/catalog_checks.h"
#include "models/recovery/cautions.h"
#include "models/recovery/later_log.h"

#include <set>

namespace relaylens::recovery {

/// Keeps an undo clear of two dangers: that a selected change cascaded to rows which the log does not show,
/// and that undoing it cascades to rows which are not the selection's.
class CascadeChecks {
public:
    explicit CascadeChecks(Cautions& cautions) : cautions_(cautions) {}

    /// Takes a selected change, as logged. Throws Inexact.
    void selected(const ScriptTable& table, const binlog::RowsEvent& event, const RowChange& change,
                  const binlog::Transaction& transaction);
    /// For a statement of the script that may set any column.
    void sets_all_columns(const ScriptTable& table);

    /// Whether the log leaves open that a selected change cascaded.
    bool has_doubts() const;
    /// Today's foreign keys stand for those of the past only if the later log proves it. Throws Inexact,
    /// having set `place`.
    void judge_the_past(const LaterLog& later, std::string& place);

    /// Whether each row must be searched for children before the script deletes it.
    bool may_have_children(const ScriptTable& table) const;
    /// What the script must check when it runs.
    std::vector<std::string> script_checks() const;

private:
    struct Parent {
        const ScriptTable* table = nullptr;
        bool deleted_from = false; ///< By the script, as is the next.
        std::set<std::size_t> updated;
        bool marked = false;
        /// What a foreign key of that time may have passed on, and where the first of each is.
        std::string doubtful_delete, doubtful_update;
        std::set<std::size_t> doubtful_columns;
    };

    Parent& parent(const ScriptTable& table);
    void report_cascade(const ScriptTable& table, std::string_view doing, const schema::ForeignKey& key);
    static ParentChange change_to(const Parent& parent, const std::set<std::size_t>& columns);

    Cautions& cautions_;
    std::map<std::uint32_t, Parent> parents_;
    std::vector<std::string> checks_of_the_past_;
};

/// Whether undoing a change must leave foreign keys unchecked, as the session that made it did.
bool was_unchecked(binlog::RowAction logged, std::uint16_t rows_flags);

} // namespace relaylens::recovery
