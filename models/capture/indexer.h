#pragma once

#include "models/binlog/decoder.h"
#include "models/capture/transaction_index.h"

#include <functional>
#include <unordered_map>

namespace relaylens::capture {

/// Fills an index from runs of events, verifying their checksums and counting rows but decoding no values.
class Indexer : private binlog::Visitor {
public:
    /// Told of what a reader should know although it is no transaction: an Incident event.
    using Warn = std::function<void(const std::string&)>;

    Indexer(TransactionIndex& index, Warn warn);

    /// The bytes of `run` must be readable at `offset` in `path`. Throws LogFault, once the whole
    /// transactions before the fault are in the index.
    void add(const binlog::EventRun& run, const std::filesystem::path& path, std::uint64_t offset);
    /// The transaction that has begun and not ended, if any.
    const binlog::Transaction* unfinished() const;
    /// Forgets that transaction, so as to go on with another file after a fault.
    void start_afresh();

private:
    /// A Shape that is quick to compare.
    struct ShapeKey {
        /// The number of a table, and what was done to it.
        std::vector<std::pair<std::uint32_t, binlog::RowAction>> changes;
        std::uint16_t traits = 0;
        std::uint32_t server_id = 0;
        binlog::TransactionId origin;

        bool operator==(const ShapeKey&) const = default;
    };
    struct HashShape {
        std::size_t operator()(const ShapeKey& key) const;
    };

    void on_begin(const binlog::Transaction& transaction) override;
    void on_event(const binlog::Event& event) override;
    void on_rows(const binlog::Transaction& transaction, const binlog::RowsEvent& rows) override;
    void on_statement(const binlog::Transaction& transaction, const binlog::Statement& statement) override;
    void on_end(const binlog::Transaction& transaction, binlog::Outcome outcome, std::uint64_t) override;

    Address address_of(std::uint64_t position) const { return run_address_ + (position - run_position_); }
    std::uint32_t table_number(const binlog::Table& table);
    std::uint32_t shape_number();
    void publish();

    TransactionIndex& index_;
    Warn warn_;
    binlog::Decoder decoder_;

    Extent extent_;
    Address run_address_ = 0;
    std::uint64_t run_position_ = 0;
    Address next_address_ = 0;

    TransactionRecord open_;
    ShapeKey open_shape_;
    Address open_end_ = 0;
    std::uint32_t earliest_second_ = 0, latest_second_ = 0;
    std::vector<TransactionRecord> finished_;

    std::vector<std::shared_ptr<const TableName>> tables_;
    std::unordered_map<std::string, std::unordered_map<std::string, std::uint32_t>> table_numbers_;
    std::unordered_map<ShapeKey, std::uint32_t, HashShape> shape_numbers_;
};

} // namespace relaylens::capture
