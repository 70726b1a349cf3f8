#pragma once

#include "models/recovery/script.h"
#include "models/recovery/table.h"
#include "models/schema/side_effects.h"

#include <deque>
#include <unordered_map>

namespace relaylens::recovery {

/// A table with one set of columns, as a script meets it.
struct ScriptTable {
    SqlTable sql;
    /// As they are now, which is what counts for a script that is yet to run. None without a server.
    schema::SideEffects effects;
    std::uint32_t number = 0;
};

/// The tables of one script. A log maps a table anew again and again; here it is one while its columns stay.
class ScriptTables {
public:
    explicit ScriptTables(const ScriptOptions& options);
    ~ScriptTables();

    /// The result lasts as long as this object. Throws Inexact or ServerError.
    const ScriptTable& of(const binlog::RowsEvent& event);
    const std::deque<ScriptTable>& all() const { return all_; }
    /// Once no more tables will come.
    void disconnect();

private:
    struct Reading;
    struct Mapped {
        /// Held, so that no other table can take its address.
        std::shared_ptr<const binlog::Table> logged;
        const ScriptTable* table;
    };

    void ask_server_about(ScriptTable& table);

    const ScriptOptions& options_;
    std::unique_ptr<Reading> reading_;
    std::deque<ScriptTable> all_;
    std::unordered_map<std::string_view, const ScriptTable*> latest_by_name_;
    std::unordered_map<const binlog::Table*, Mapped> mapped_;
};

} // namespace relaylens::recovery
