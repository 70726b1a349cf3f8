#pragma once

#include "models/binlog/decoder.h"
#include "models/findings/causes/backlog.h"
#include "models/mysql/binlog_dump.h"

namespace relaylens::monitor {

/// Reads a dump one transaction at a time, and counts what each does. Calls throw as BinlogDump does.
class BinlogSampler : binlog::Visitor {
public:
    BinlogSampler(const mysql::ConnectionOptions& source, const mysql::LogPosition& start,
                  const std::stop_token& stop);

    /// Passes over the rest of the present transaction, and reads the first event of the next.
    /// Null at the end of the log, or once `max_bytes` have been read in all.
    const binlog::Transaction* next(std::uint64_t max_bytes);
    /// Reads the rest of the present transaction, or about `max_bytes` of it.
    replication::LoggedTransaction count(std::uint64_t max_bytes);

    std::uint64_t bytes_read() const { return bytes_read_; }
    /// When the source began the present file.
    WallTime file_created() const;

private:
    binlog::Event format_header() const { return {.bytes = dump_.format_event()}; }
    bool step();
    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& rows) override;
    void on_statement(const binlog::Transaction&, const binlog::Statement& statement) override;
    replication::TableWork& work_on(const std::string& schema, const std::string& table);

    mysql::Connection connection_;
    mysql::BinlogDump dump_;
    binlog::Decoder decoder_;
    std::string file_;
    std::uint64_t bytes_read_ = 0;
    bool counting_ = false;
    replication::LoggedTransaction counted_;
};

} // namespace relaylens::monitor
