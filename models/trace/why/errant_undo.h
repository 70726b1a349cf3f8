#pragma once

#include "models/log/pipeline/change_writer.h"
#include "models/recovery/drift/repair_script.h"

namespace relaylens::trace {

/// Collects the reverse of errant transactions on the side, and gives up without ending their reading.
class ErrantUndo : public log::ChangeWriter {
public:
    void begin(TextBuffer&, const binlog::Transaction&) override {}
    void row(TextBuffer&, const binlog::Transaction&, const binlog::RowsEvent& event,
             const binlog::Row& changed) override;
    void statement(TextBuffer&, const binlog::Transaction&, const binlog::Statement& logged) override;
    void end(TextBuffer&, const binlog::Transaction&, binlog::Outcome outcome) override;

    /// `source` is null if it cannot be asked. Throws an Error that says why there is no script.
    std::string script(const replication::ServerStatus& status, mysql::Connection& replica,
                       mysql::Connection* source) const;

private:
    std::vector<recovery::RowRepair> repairs_; ///< Oldest first.
    std::string refusal_;
};

} // namespace relaylens::trace
