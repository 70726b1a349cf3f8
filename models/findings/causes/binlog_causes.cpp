#include "models/findings/causes/binlog_causes.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

constexpr double burst_factor = 3;
/// Bytes a second: about 150 one-row transactions. A replica that cannot follow less is slow, not flooded.
constexpr double min_burst_rate = 50'000;

} // namespace

bool is_burst(double rate, double usual_rate) {
    return rate >= std::max(min_burst_rate, burst_factor * usual_rate);
}

Diagnosis blame_missing_key(std::span<const LoggedTransaction> transactions, const TableWork& table) {
    const auto first = std::ranges::find_if(transactions, [&](const LoggedTransaction& transaction) {
        return std::ranges::any_of(transaction.tables, [&](const TableWork& work) {
            return work.sought_rows > 0 && work.name() == table.name();
        });
    });
    return diagnosis_of(reason::MissingKey{.table = table.name(),
                                           .sought_rows = table.sought_rows,
                                           .rows_known = !transactions.back().read_in_part,
                                           .transactions = transactions.size(),
                                           .table_rows = table.keyless->rows,
                                           .rows_per_search = table.keyless->rows_per_search},
                        first->id, {table.name()});
}

Diagnosis blame_burst(std::string source, std::span<const LoggedTransaction> transactions, double rate,
                      double usual_rate) {
    const Workload workload(transactions);
    return diagnosis_of(
        reason::WriteBurst{std::move(source), rate, usual_rate, transactions.size(), workload.rows},
        typical_of(transactions).id, workload.table_names());
}

} // namespace relaylens::replication
