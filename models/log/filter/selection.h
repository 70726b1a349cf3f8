#pragma once

#include "models/log/filter/filter.h"
#include "models/log/pipeline/change_writer.h"

namespace relaylens::log {

struct Selection {
    Filter filter;
    /// Whether a transaction with a matching change is written with all its others.
    bool whole_transactions = false;
};

/// As write_changes, for the selected changes only. The writer sees nothing of a transaction without one,
/// and always sees what steers one with one: its savepoints, and the end of its XA transaction.
std::optional<binlog::Transaction>
write_selected_changes(EventSource& source, binlog::DefinitionSource* definitions, const Selection& selection,
                       ChangeWriter& writer, const WriteBytes& output, const std::stop_token& stop);

} // namespace relaylens::log
