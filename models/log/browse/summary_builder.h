#pragma once

#include "models/log/browse/block_counts.h"

namespace relaylens::log {

/// A transaction needs more than one of these to be in a ranking.
struct RankingThresholds {
    std::uint64_t bytes = 0, seconds = min_long_seconds - 1;
};

/// Adds up the counts of blocks, in log order.
class SummaryBuilder {
public:
    explicit SummaryBuilder(std::size_t max_listed) : max_listed_(max_listed) {}

    /// Of the transactions that are yet to begin; empty if they have none.
    std::span<const TransactionNumber> numbers;

    void add(const BlockCounts& block);
    RankingThresholds thresholds() const;
    WorkloadSummary summary() const;

private:
    void add(const TransactionPart& part, const binlog::RowCounter& rows,
             const binlog::Transaction* candidate);
    void begin(const TransactionPart& part);
    void count_whole();
    void rank(std::vector<WorkloadSummary::Ranked>& ranking, const WorkloadSummary::Ranked& ranked,
              std::uint64_t WorkloadSummary::Ranked::* measure) const;
    void add(const BlockCounts::Statement& statement);

    std::size_t max_listed_;
    WorkloadSummary totals_;
    std::map<sql::TableName, WorkloadSummary::Table> tables_;
    HotRows hot_rows_;
    std::uint64_t bytes_with_rows_ = 0, all_rows_ = 0;

    TransactionPart open_;
    TransactionNumber number_{};
    std::shared_ptr<const binlog::Table> first_table_;
};

} // namespace relaylens::log
