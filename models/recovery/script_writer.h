#pragma once

#include "models/platform/io/spool.h"
#include "models/recovery/guarded_rows.h"
#include "models/recovery/literal.h"
#include "models/recovery/script.h"
#include "models/recovery/trigger_checks.h"

namespace relaylens::recovery {

std::unique_ptr<SqlScript> make_replay_script(ScriptOptions options);
std::unique_ptr<SqlScript> make_undo_script(ScriptOptions options);

/// "bin.000042:6720", and its GTID.
std::string place_of(const binlog::Transaction& transaction);
/// The line that stands before a transaction's statements.
std::string comment_on(const binlog::Transaction& transaction);
/// The name in a SAVEPOINT or ROLLBACK TO, in lower case.
std::string savepoint_in(const binlog::Query& query);

/// What repeating and undoing have in common.
class ScriptWriter : public SqlScript {
public:
    void row(TextBuffer&, const binlog::Transaction& transaction, const binlog::RowsEvent& event,
             const binlog::Row& row) final;
    void row_left_out(const binlog::Transaction& transaction, const binlog::RowsEvent& event,
                      const binlog::Row& row) final;
    void statement(TextBuffer&, const binlog::Transaction& transaction,
                   const binlog::Statement& statement) final;
    void unusual_event(TextBuffer&, const binlog::Transaction*, std::string_view file,
                       const binlog::Event& event) final;

protected:
    /// The assignments with which a script starts.
    static std::string settings();

    explicit ScriptWriter(ScriptOptions options);

    // These throw Inexact.
    virtual void take_row(const binlog::Transaction& transaction, const binlog::RowsEvent& event,
                          const binlog::Row& row) = 0;
    virtual void take_statement(const binlog::Transaction& transaction,
                                const binlog::Statement& statement) = 0;

    /// A script's start: its title, the cautions so far, and the steps that lead up to step 1.
    std::string header(std::string_view title, std::string_view before_transaction,
                       std::span<const std::string> statements, std::vector<std::string> checks,
                       const Spool& body);
    /// As comment lines. They also go to ScriptOptions::caution.
    std::string take_cautions();
    void write_ending(TextBuffer& out, std::string_view outcome) const;

    [[noreturn]] void refuse(std::string_view place, std::string_view cause) const;
    void refusing_at(const binlog::Transaction& transaction, auto work) {
        try {
            work();
        } catch (const Inexact& cause) {
            refuse(place_of(transaction), cause.what());
        }
    }

    ScriptOptions options_;
    Cautions cautions_;
    ScriptTables tables_;
    TriggerChecks triggers_;
    ScriptGuard guard_;
    GuardedRows rows_;

private:
    /// What has been seen of the rows of one statement.
    struct StatementRows {
        bool selected = false;
        bool left_out = false;
        bool cascaded = false;
    };

    void require_whole_cascade(const binlog::RowsEvent& event, const binlog::Row& row, bool selected);

    StatementRows statement_rows_;
};

} // namespace relaylens::recovery
