#pragma once

#include "models/binlog/table.h"
#include "models/binlog/transaction.h"

namespace relaylens::binlog {

/// A row of information_schema.COLUMNS.
struct ColumnDefinition {
    std::string name;
    std::string data_type; ///< DATA_TYPE, in lower case: "int", "varchar", "uuid".
    bool is_unsigned = false;
    bool nullable = false;
    bool generated = false;
    bool invisible = false;
    bool updates_itself = false; ///< ON UPDATE CURRENT_TIMESTAMP
    std::string charset;         ///< CHARACTER_SET_NAME; empty for NULL.
    std::uint64_t max_bytes = 0; ///< CHARACTER_OCTET_LENGTH
    unsigned precision = 0;      ///< NUMERIC_PRECISION
    unsigned scale = 0;          ///< NUMERIC_SCALE, or DATETIME_PRECISION
    std::vector<std::string> labels;
    std::string collation; ///< COLLATION_NAME; empty for NULL.
};

/// A table as a server describes it.
struct TableDefinition {
    std::string origin; ///< For people: "db1:3306".
    /// In order, without the hidden ones that servers add at the end.
    std::vector<ColumnDefinition> columns;
    std::vector<std::string> primary_key;
    // MariaDB's hidden columns: row_start and row_end, then one for each UNIQUE key USING HASH.
    bool hidden_period = false;
    std::size_t hash_keys = 0;
    /// CREATE_TIME, to the second, which an ALTER renews. Not every engine has one.
    std::optional<WallTime> create_time;
};

/// Completes `table` if `definition` fits all that the log says of it; else sets `definition_problem`.
void apply_definition(Table& table, std::shared_ptr<const TableDefinition> definition);

/// Where definitions come from. Several threads may ask at once, and not in log order.
class DefinitionSource {
public:
    struct Answer {
        std::shared_ptr<const TableDefinition> definition;
        std::string problem;    ///< Why there is none: "it was altered at bin.000042:9100".
        bool transient = false; ///< The problem may pass, so the answer is not to be remembered.
    };

    virtual ~DefinitionSource() = default;

    /// The definition that held when `transaction` was logged. A Decoder asks once per file and table id;
    /// the server gives a table a new id whenever it is altered.
    virtual Answer find(const Table& table, const Transaction& transaction) = 0;
};

} // namespace relaylens::binlog
