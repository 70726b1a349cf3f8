#pragma once

#include "models/binlog/decoder.h"
#include "models/binlog/row_counter.h"
#include "models/history/stream_activity.h"
#include "models/log/index/indexed_source.h"

namespace relaylens::history {

/// Boils the transactions of a growing index down to what history keeps of them.
class Digest : private binlog::Visitor {
public:
    /// Of each kind, so that a storm of DDL cannot fill the disk.
    static constexpr int max_notable_per_minute = 60;
    /// Those with the most bytes.
    static constexpr std::size_t max_tables_per_minute = 100;

    explicit Digest(std::shared_ptr<const log::TransactionIndex> index) : index_(std::move(index)) {}

    /// Reads what has been indexed since the last call, and returns the new notable transactions and the
    /// totals of each minute that has changed. It leaves the identity empty. Throws Cancelled.
    StreamActivity read_on(const std::stop_token& stop = {});

private:
    struct Minute {
        std::map<sql::TableName, TableWrites> tables;
        std::map<std::string, int> notable; ///< By kind.
        bool changed = false;
    };

    void on_begin(const binlog::Transaction&) override;
    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) override;
    void on_statement(const binlog::Transaction&, const binlog::Statement& statement) override;
    void on_end(const binlog::Transaction&, binlog::Outcome outcome, std::uint64_t end_position) override;
    void note_if_notable(const log::IndexedTransaction& transaction, Minute& minute);

    std::shared_ptr<const log::TransactionIndex> index_;
    log::TransactionNumber read_to_{};
    const log::IndexedSource* events_ = nullptr;

    // Of the open transaction.
    binlog::RowCounter rows_;
    std::map<sql::TableName, std::uint64_t> bytes_by_table_;
    std::string statement_; ///< Its first.
    sql::Mode sql_mode_;

    std::map<WallTime, Minute> minutes_;
    StreamActivity activity_;
};

} // namespace relaylens::history
