#pragma once

#include "models/log/pipeline/change_writer.h"

namespace relaylens::report {

/// A line for each column of each changed row, so that any mix of tables fits one header, and a line for each
/// statement. NULL is bare, an empty text is "", and a value that is not logged is an empty cell.
class CsvWriter : public log::ChangeWriter {
public:
    /// Spreadsheets take the text for UTF-8 only after a byte order mark.
    static constexpr std::string_view header =
        "\xef\xbb\xbfgtid,time,file,position,change,type,schema,table,column,before,after,sql\n";

    void begin(TextBuffer& out, const binlog::Transaction& transaction) override;
    void row(TextBuffer& out, const binlog::Transaction& transaction, const binlog::RowsEvent& event,
             const binlog::Row& row) override;
    void statement(TextBuffer& out, const binlog::Transaction& transaction,
                   const binlog::Statement& statement) override;

private:
    std::string transaction_cells_;
    std::uint64_t changes_ = 0;
};

} // namespace relaylens::report
