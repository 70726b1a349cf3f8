#include "models/monitor/past_spike.h"

#include "models/findings/causes/spike_rules.h"
#include "models/log/server/locate.h"
#include "models/monitor/transaction_sample.h"
#include "models/mysql/probe/table_keys.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::monitor {
namespace {

using namespace std::chrono_literals;
using namespace replication;

/// How far a lag reading and a stamp in whole seconds may be off together.
constexpr Duration stamp_slack = 2s;
/// The usual rate of writes is taken over this long before the spike.
constexpr Duration usual_span = 60s;
constexpr std::uint64_t max_spike_bytes = 4ULL << 30;
constexpr std::size_t max_suspects = 100'000;

/// How far the server's clock is ahead of ours.
Duration clock_offset(const mysql::ConnectionOptions& server, const std::stop_token& stop) {
    mysql::Connection connection(server, stop);
    const auto now = connection.query_value("SELECT ROUND(UNIX_TIMESTAMP(NOW(6)) * 1000000)");
    return WallTime(Duration(parse_number<std::int64_t>(now).value_or(0))) - wall_now();
}

SpikeLog read_spike(const mysql::ConnectionOptions& source, const Spike& spike, const std::stop_token& stop) {
    const auto offset = clock_offset(source, stop);
    const auto committed = spike.peak_time - spike.peak_lag + offset;
    const auto first = committed - stamp_slack;
    const auto onset = std::min(spike.from + offset - stamp_slack, first);
    log::BinlogReader reader(source, {log::locate(source, onset - usual_span, stop)}, stop);
    if (reader.file_created() > committed)
        throw mysql::LogPurged(fmt::format("{} has purged the binlog of that time.", source.address()));
    const auto usual_from = std::max(reader.file_created(), onset - usual_span);

    SpikeLog read{.source = source.address(), .peak_lag = spike.peak_lag};
    double usual_bytes = 0;
    // Where only the start of a statement is stamped, a transaction was committed no sooner than those before
    // it, and a long one may have been committed as late as the next one began.
    WallTime reached;
    std::optional<LoggedTransaction> just_before;
    while (const auto* begun = reader.next_transaction(max_spike_bytes)) {
        reached = std::max(reached, begun->time);
        if (reached > committed + stamp_slack || read.suspects.size() == max_suspects)
            break;
        if (reached < usual_from)
            continue;
        const bool stamps_commit = begun->gtid.commit_time != WallTime();
        auto transaction = sample_transaction(reader, max_spike_bytes);
        if (!stamps_commit)
            reached = std::max(reached, transaction.time + transaction.statement_time);
        (reached < onset ? usual_bytes : read.burst_bytes) += static_cast<double>(transaction.bytes);
        if (reached >= first)
            read.suspects.push_back(std::move(transaction));
        else if (!stamps_commit)
            just_before = std::move(transaction);
    }
    if (just_before && read.suspects.empty() && just_before->time >= first - spike.peak_lag)
        read.suspects.push_back(std::move(*just_before));
    read.rate = read.burst_bytes / to_seconds(committed + stamp_slack - onset);
    if (onset - usual_from >= stamp_slack)
        read.usual_rate = usual_bytes / to_seconds(onset - usual_from);
    return read;
}

} // namespace

Diagnosis diagnose_past(const mysql::ConnectionOptions& source, const mysql::ConnectionOptions& replica,
                        const Spike& spike, const std::stop_token& stop) try {
    auto log = read_spike(source, spike, stop);
    mysql::Connection on_replica(mysql::with_statement_timeout(replica), stop);
    auto blind_spots = look_up_keys(on_replica, log.suspects);
    auto diagnosis = diagnose_spike(log);
    diagnosis.blind_spots = std::move(blind_spots);
    return diagnosis;
} catch (const Error& error) {
    return {replication::reason::Unreadable{{error.what()}}};
}

} // namespace relaylens::monitor
