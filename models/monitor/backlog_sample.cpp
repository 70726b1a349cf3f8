#include "models/monitor/backlog_sample.h"

#include "models/lag/commit_stamps.h"
#include "models/monitor/transaction_sample.h"
#include "models/topology/progress.h"

#include <algorithm>

namespace relaylens::monitor {
namespace {

using namespace std::chrono_literals;
using namespace replication;

constexpr std::size_t max_sampled = 500;
constexpr std::uint64_t max_sampled_bytes = 512 << 10;
/// Parallel workers move the position only at checkpoints, so it can precede much that is applied.
constexpr std::uint64_t max_passed_over = 32 << 20;
constexpr std::uint64_t opening_bytes = 64 << 10;
/// A file that was begun just before says nothing of the usual rate.
constexpr Duration telling_file_age = 2s;

bool is_applied(const binlog::Transaction& transaction, const EvidenceRequest& inquiry) {
    if (const auto* gtid = std::get_if<gtid::Gtid>(&transaction.gtid.id))
        return inquiry.replica->executed.contains(*gtid);
    if (const auto* gtid = std::get_if<gtid::MariadbGtid>(&transaction.gtid.id))
        return inquiry.status.auto_position && has_applied(*inquiry.replica, *gtid);
    const auto* busy = oldest_busy_worker(inquiry.status);
    return busy && transaction.time < busy->immediate_commit;
}

std::optional<double> rate_up_to(const binlog::Transaction& transaction, const log::BinlogReader& reader) {
    const auto age = transaction.time - reader.file_created();
    return age < telling_file_age
               ? std::nullopt
               : std::optional(static_cast<double>(transaction.position) / to_seconds(age));
}

/// The average up to the backlog includes what has been applied of a burst. The file's beginning may not.
std::optional<double> opening_rate(const mysql::ConnectionOptions& source, const std::string& file,
                                   const std::stop_token& stop) {
    log::BinlogReader reader(source, {LogPosition{file}}, stop);
    std::optional<double> rate;
    for (const auto* transaction = reader.next_transaction(opening_bytes);
         transaction && transaction->file == file; transaction = reader.next_transaction(opening_bytes))
        rate = rate_up_to(*transaction, reader);
    return rate;
}

Backlog sample_from(const binlog::Transaction* transaction, log::BinlogReader& reader) {
    Backlog backlog;
    backlog.earlier_rate = rate_up_to(*transaction, reader);
    const auto limit = reader.bytes_read() + max_sampled_bytes;
    for (; transaction; transaction = reader.next_transaction(limit)) {
        const auto gtid = transaction->gtid;
        const auto& counted = backlog.transactions.emplace_back(
            sample_transaction(reader, backlog.transactions.empty() ? many_bytes : max_sampled_bytes));
        if (std::holds_alternative<gtid::MariadbGtid>(gtid.id))
            backlog.clock.add_by_commit_id(gtid.commit_id, counted.bytes);
        else
            backlog.clock.add(gtid.last_committed, gtid.sequence_number, counted.bytes);
        if (counted.read_in_part || backlog.transactions.size() == max_sampled)
            break;
    }
    return backlog;
}

} // namespace

Backlog sample_backlog(const mysql::ConnectionOptions& source, const EvidenceRequest& inquiry,
                       const std::stop_token& stop) {
    auto start = inquiry.status.applied;
    if (start.file.empty())
        throw Error("its applier has no position in the source's binlog");
    std::optional<log::BinlogReader> reader(std::in_place, source, log::BinlogRange{start}, stop);
    for (auto budget = max_passed_over; const auto* transaction = reader->next_transaction(budget);) {
        if (!is_applied(*transaction, inquiry)) {
            auto backlog = sample_from(transaction, *reader);
            if (const auto rate =
                    inquiry.reads_file_start ? opening_rate(source, start.file, stop) : std::nullopt)
                backlog.earlier_rate = std::min(*rate, backlog.earlier_rate.value_or(*rate));
            return backlog;
        }
        // Where its size is logged, a large transaction is cheaper to jump over than to read.
        if (const auto size = transaction->gtid.transaction_size; size > many_bytes && budget > many_bytes) {
            start = {transaction->file, transaction->position + size};
            budget -= many_bytes;
            reader.emplace(source, log::BinlogRange{start}, stop);
        }
    }
    return {};
}

} // namespace relaylens::monitor
