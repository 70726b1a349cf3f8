#pragma once

#include "models/capture/statement_tables.h"
#include "models/mysql/table_catalog.h"
#include "models/report/sql/table.h"

#include <functional>
#include <map>

namespace relaylens::report {

using SideEffectSource = std::function<mysql::SideEffects(const binlog::Table&)>;

/// What a script's reader must know, each thing once.
class Cautions {
public:
    void add(std::string_view caution);
    /// Those added since the last call.
    std::vector<std::string> take_new();

private:
    std::vector<std::string> all_;
    std::size_t taken_ = 0;
};

/// Looks for what the server would do beyond a script's statements, or did beyond the log's rows.
class SideEffectChecks {
public:
    /// `source` is empty without a schema. If `overridden`, a hazard is only a caution.
    SideEffectChecks(SideEffectSource source, bool undo, bool overridden, Cautions& cautions)
        : source_(std::move(source)), undo_(undo), overridden_(overridden), cautions_(cautions) {}

    /// Cautions about what cannot be checked. The result lasts as long as this object.
    const mysql::SideEffects& look_up(const SqlTable& table);

    /// `change` is what the script does. Throws Inexact.
    void check(const SqlTable& table, const mysql::SideEffects& effects, const RowChange& change,
               std::uint16_t rows_flags);

    /// Takes note of the triggers that the script's own DDL makes and drops, which no schema need show.
    void follow_ddl(std::string_view sql, std::string_view default_schema);

private:
    void follow_trigger(const capture::TriggerChange& change);
    void check_trigger(const SqlTable& table, std::string_view name, std::string_view action,
                       const RowChange& change);
    void check_undone_cascade(const SqlTable& table, const mysql::Cascade& cascade, const RowChange& change,
                              bool logged);
    void report(const std::string& hazard);

    SideEffectSource source_;
    bool undo_;
    bool overridden_;
    Cautions& cautions_;
    std::map<std::string, mysql::SideEffects> effects_;
    std::vector<capture::TriggerChange> own_triggers_;
};

} // namespace relaylens::report
