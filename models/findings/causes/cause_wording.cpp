#include "models/findings/causes/cause_wording.h"

#include "models/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::replication {
namespace {

constexpr double burst_factor = 3;
/// Bytes a second: about 150 one-row transactions. A replica that cannot follow less is slow, not flooded.
constexpr double min_burst_rate = 50'000;

std::string format_rate(double bytes_per_second) {
    return format_bytes(static_cast<std::uint64_t>(bytes_per_second)) + "/s";
}

Diagnosis blame(Cause cause, std::string summary, const LoggedTransaction& transaction) {
    auto diagnosis = blame_nothing(std::move(summary), transaction);
    diagnosis.cause = cause;
    return diagnosis;
}

} // namespace

bool is_burst(double rate, double usual_rate) {
    return rate >= std::max(min_burst_rate, burst_factor * usual_rate);
}

Diagnosis blame_nothing(std::string summary, const LoggedTransaction& transaction) {
    Diagnosis diagnosis{.summary = std::move(summary),
                        .transaction = transaction.id,
                        .tables = Workload(transaction).table_names()};
    if (!transaction.statement.empty())
        diagnosis.evidence.push_back("The statement: " + transaction.statement);
    if (transaction.statement_time > Duration())
        diagnosis.evidence.push_back(
            fmt::format("It ran for {} on the source.", format_duration(transaction.statement_time)));
    return diagnosis;
}

Diagnosis blame_size(std::string_view applying, const LoggedTransaction& transaction) {
    return blame(Cause::LargeTransaction,
                 fmt::format("{} one large transaction: {}.", applying, describe(transaction)), transaction);
}

Diagnosis blame_ddl(std::string_view applying, const LoggedTransaction& transaction) {
    return blame(
        Cause::Ddl,
        fmt::format("{} {}, with everything else waiting behind it.", applying, describe(transaction)),
        transaction);
}

Diagnosis blame_missing_key(std::string_view applying, std::span<const LoggedTransaction> transactions,
                            const TableWork& table) {
    const auto first = std::ranges::find_if(transactions, [&](const LoggedTransaction& transaction) {
        return std::ranges::any_of(transaction.tables, [&](const TableWork& work) {
            return work.sought_rows > 0 && work.name() == table.name();
        });
    });
    const auto& keyless = *table.keyless;
    return {.cause = Cause::NoPrimaryKey,
            .summary = fmt::format("{} row changes to {}, which has no primary key to find the rows by.",
                                   applying, table.name()),
            .evidence = {fmt::format("{}{} to update or delete in {}.",
                                     transactions.back().read_in_part ? "Over " : "",
                                     format_count(table.sought_rows, "row"),
                                     format_count(transactions.size(), "transaction")),
                         keyless.rows_per_search >= keyless.rows
                             ? fmt::format("Each search reads the whole table, about {}.",
                                           format_count(keyless.rows, "row"))
                             : fmt::format("With its best index, each search reads about {}.",
                                           format_count(keyless.rows_per_search, "row")),
                         "Give the table a primary key on the source. That does not speed up the changes "
                         "that are already logged."},
            .transaction = first->id,
            .tables = {table.name()}};
}

Diagnosis blame_burst(std::string_view source, std::span<const LoggedTransaction> transactions, double rate,
                      double usual_rate) {
    const Workload workload(transactions);
    return {.cause = Cause::WriteBurst,
            .summary = fmt::format("A burst of writes{}{} came faster than it could apply them.",
                                   workload.tables.empty() ? "" : " to ", describe_tables(workload)),
            .evidence = {fmt::format("{} logged {}, against {} before.", source, format_rate(rate),
                                     format_rate(usual_rate)),
                         fmt::format("A sample of {} changes {}.",
                                     format_count(transactions.size(), "transaction"),
                                     format_count(workload.rows, "row"))},
            .transaction = typical_of(transactions).id,
            .tables = workload.table_names()};
}

} // namespace relaylens::replication
