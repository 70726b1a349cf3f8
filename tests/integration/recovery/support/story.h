#pragma once

#include "tests/integration/recovery/support/alterations.h"
#include "tests/integration/recovery/support/conflicts.h"

namespace relaylens::test::undo {

/// Where the mistake is in the log.
struct MistakeInLog {
    struct Transaction {
        LogEnd before;
        LogEnd after;
    };
    std::vector<Transaction> transactions;
    /// The tables that its statements name.
    std::set<TableNumber> named_tables;
    unsigned statements = 0;
    /// The tables that the application wrote to between its first and last statements, and after them.
    std::set<TableNumber> written_meanwhile;
    std::set<TableNumber> written_later;
    bool shares_a_transaction = false;
};

/// What the tables have been, from the mistake on.
struct PastDefinitions {
    std::vector<std::vector<Table>> versions;
    std::set<TableNumber> redefined;
    bool dropped_foreign_key = false;
};

/// What happens on the two servers around an undo: tables and rows, a mistake, and later writes and DDL.
class Story {
public:
    /// Creates and fills the tables.
    Story(Dice& dice, Testbed& testbed, ConflictPolicy policy);

    void make_mistake();
    /// Writes and DDL. What shows only in the log is left out unless Relaylens can read it there.
    void go_on(bool writes_in_sight, bool ddl_in_sight);
    /// Reads both servers anew.
    void look();

    const Schema& schema() const { return schema_; }
    const ConflictRule& rule() const { return rule_; }
    const MistakeInLog& mistake() const { return mistake_; }
    const PastDefinitions& past() const { return past_; }

private:
    void create_tables();
    void run_mistaken_transaction(TableNumber table, bool may_share);
    bool run_mistake(const Write& write);
    bool run_write(const Write& write);
    void run_some_write(bool rival, bool in_sight);
    void run_alterations(bool in_sight);
    TableNumber any_table() { return 1 + dice_.below(schema_.tables.size() - 1); }
    bool is_over() const { return rows_replaced_ || rule_.diverged(); }

    Dice& dice_;
    Testbed& testbed_;
    Schema schema_;
    WriteGenerator writes_;
    ConflictRule rule_;
    ConflictPolicy policy_;
    MistakeInLog mistake_;
    PastDefinitions past_;
    unsigned step_ = 0;
    bool has_rivals_ = false;
    bool rows_replaced_ = false;
};

} // namespace relaylens::test::undo
