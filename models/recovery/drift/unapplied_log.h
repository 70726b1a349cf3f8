#pragma once

#include "models/binlog/table_definition.h"
#include "models/mysql/binlog_files.h"
#include "models/recovery/drift/cascade_origins.h"
#include "models/recovery/drift/sql_row.h"

#include <functional>

namespace relaylens::recovery {

/// What a source has logged and its stopped replica has not applied.
struct UnappliedLog {
    mysql::ConnectionOptions source;
    mysql::LogPosition from;
    /// Whether the replica has it all the same. Empty if that cannot be told.
    std::function<std::optional<bool>(const binlog::Transaction&)> is_applied;
};

/// Reads what it does to one table.
class UnappliedRowReader : private binlog::DefinitionSource {
public:
    /// Returns whether to go on.
    using OnRow = std::function<bool(const binlog::Transaction&, const binlog::Row&)>;

    /// The arguments must outlive it.
    UnappliedRowReader(const UnappliedLog& unapplied, const binlog::Table& table,
                       std::span<const CascadeOrigin> origins)
        : unapplied_(unapplied), table_(table), origins_(origins) {}

    /// Passes on its changed rows in order, up to `end`. Throws Error, and Inexact at the first
    /// thing that may have changed any of its rows unseen.
    void read(const mysql::LogPosition& end, const OnRow& on_row, const std::stop_token& stop);

    /// Throws Inexact if what has been read so far may have cascaded to the table in that way.
    void require_no_cascade(CascadeEffect effect) const;

private:
    class Visitor;

    Answer find(const binlog::Table& table, const binlog::Transaction& transaction) override;

    const UnappliedLog& unapplied_;
    const binlog::Table& table_;
    std::span<const CascadeOrigin> origins_;
    std::string deleted_by_, updated_by_; ///< The ancestors that may have cascaded.
};

} // namespace relaylens::recovery
