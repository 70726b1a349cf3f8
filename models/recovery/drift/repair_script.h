#pragma once

#include "models/dialect/repair/steps.h"
#include "models/recovery/drift/sql_row.h"
#include "models/recovery/guard.h"

namespace relaylens::recovery {

/// A script for one server, which does all that it is given or, if a condition fails, nothing.
class RepairScript {
public:
    /// `server` must outlive it.
    explicit RepairScript(const replication::ServerStatus& server);

    /// `reason` is the script's error unless `condition`, an SQL expression, is true.
    void require(std::string_view condition, std::string_view reason);

    // What follows comes after all conditions.

    /// In one transaction, outside the binlog and despite super_read_only. Throws Inexact.
    void change_rows(std::span<const RowRepair> repairs);
    void commit_empty_transactions(const gtid::GtidSet& gtids);
    void run(const replication::RepairSteps& steps);

    /// It starts with a comment for each thing that it does.
    std::string finish();

private:
    void check_tables(std::span<const RowRepair> repairs);
    void check_copies(std::span<const RowRepair> repairs);
    void check_super_read_only(std::span<const RowRepair> repairs);
    void rehearse(std::span<const RowRepair> repairs);
    void require_no_referrers(const RowRepair& repair);
    void change_row(const RowRepair& repair);
    void execute_if_well(std::string_view expression);
    std::string all_is_well() const;
    void summarise(std::string_view statement);

    const replication::ServerStatus& server_;
    ScriptGuard guard_;
    TextBuffer out_;
    std::vector<std::string> summary_;
};

} // namespace relaylens::recovery
