#include "models/log/browse/summary_builder.h"

#include <algorithm>

namespace relaylens::log {

void SummaryBuilder::add(const BlockCounts& block) {
    totals_.events += block.events;
    totals_.bytes += block.bytes;
    totals_.statements += block.statements;
    totals_.ddl += block.ddl;
    totals_.incidents += block.incidents;
    totals_.unknown_events += block.unknown_events;
    for (const binlog::TableRows& part : block.rows.tables()) {
        WorkloadSummary::Table& table = tables_[{part.table->schema, part.table->name}];
        table.rows += part.rows;
        table.row_bytes += part.bytes;
        table.lacks_key = table.lacks_key || part.lacks_key;
        totals_.rows += part.rows;
    }
    for (const auto& [name, count] : block.statements_by_table)
        tables_[name].statements += count;
    hot_rows_.count(block.keys);

    const binlog::Transaction* candidate = block.candidates.data();
    auto statement = block.ddl_and_unsafe.begin();
    for (std::size_t i = 0; i < block.parts.size(); ++i) {
        add(block.parts[i], block.rows, block.parts[i].may_rank ? candidate++ : nullptr);
        for (; statement != block.ddl_and_unsafe.end() && statement->part == i; ++statement)
            add(*statement);
    }
}

RankingThresholds SummaryBuilder::thresholds() const {
    RankingThresholds thresholds;
    if (totals_.largest.size() == max_listed_)
        thresholds.bytes = totals_.largest.back().bytes;
    if (totals_.longest.size() == max_listed_)
        thresholds.seconds = totals_.longest.back().seconds;
    return thresholds;
}

WorkloadSummary SummaryBuilder::summary() const {
    WorkloadSummary summary = totals_;
    for (const auto& [name, table] : tables_)
        summary.tables.emplace_back(table).name = name;
    std::ranges::stable_sort(summary.tables, std::greater(), [](const WorkloadSummary::Table& table) {
        return std::pair(table.rows.total(), table.statements);
    });
    summary.hot_rows = hot_rows_.hottest(max_listed_);
    summary.uncounted_changes = hot_rows_.uncounted_changes();
    if (all_rows_ > 0)
        summary.bytes_per_row = static_cast<double>(bytes_with_rows_) / static_cast<double>(all_rows_);
    return summary;
}

void SummaryBuilder::add(const TransactionPart& part, const binlog::RowCounter& rows,
                         const binlog::Transaction* candidate) {
    if (part.continues) {
        open_.bytes += part.bytes;
        open_.rows += part.rows;
        open_.unselected_rows += part.unselected_rows;
        open_.clock.go_on_with(part.clock);
        open_.has_statement = open_.has_statement || part.has_statement;
        open_.has_ddl = open_.has_ddl || part.has_ddl;
    } else {
        begin(part);
    }
    if (candidate && part.first_table && !first_table_)
        first_table_ = rows.tables()[*part.first_table].table;
    if (!part.ends)
        return;
    count_whole();
    if (!candidate)
        return;
    const WorkloadSummary::Ranked ranked{
        *candidate, number_, open_.bytes, open_.rows, open_.clock.seconds(*candidate), first_table_};
    rank(totals_.largest, ranked, &WorkloadSummary::Ranked::bytes);
    if (ranked.seconds >= min_long_seconds)
        rank(totals_.longest, ranked, &WorkloadSummary::Ranked::seconds);
}

void SummaryBuilder::begin(const TransactionPart& part) {
    open_ = part;
    first_table_.reset();
    totals_.first_time = std::min(part.time, totals_.first_time.value_or(WallTime::max()));
    totals_.last_time = std::max(part.time, totals_.last_time.value_or(WallTime::min()));
    if (!numbers.empty()) {
        number_ = numbers.front();
        numbers = numbers.subspan(1);
    }
}

void SummaryBuilder::count_whole() {
    ++totals_.transactions;
    totals_.timeline.add(open_.time, {1, open_.rows, open_.bytes, is_large(open_.bytes, open_.rows)});
    totals_.with_statements += open_.has_statement ? 1 : 0;
    totals_.with_ddl += open_.has_ddl ? 1 : 0;
    if (open_.rows > 0) {
        ++totals_.with_rows;
        bytes_with_rows_ += open_.bytes;
        all_rows_ += open_.rows + open_.unselected_rows;
    }
}

void SummaryBuilder::rank(std::vector<WorkloadSummary::Ranked>& ranking,
                          const WorkloadSummary::Ranked& ranked,
                          std::uint64_t WorkloadSummary::Ranked::* measure) const {
    ranking.insert(std::ranges::upper_bound(ranking, ranked.*measure, std::greater(), measure), ranked);
    ranking.resize(std::min(ranking.size(), max_listed_));
}

void SummaryBuilder::add(const BlockCounts::Statement& statement) {
    const auto add_to = [&](std::deque<WorkloadSummary::Statement>& latest) {
        latest.emplace_front(statement.shown).number = number_;
        latest.resize(std::min(latest.size(), max_listed_));
    };
    if (statement.ddl)
        add_to(totals_.latest_ddl);
    if (!statement.shown.unsafe_reasons.empty()) {
        ++totals_.unsafe;
        add_to(totals_.latest_unsafe);
    }
}

} // namespace relaylens::log
