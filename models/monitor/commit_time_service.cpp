#include "models/monitor/commit_time_service.h"

#include "models/log/server/missing_transaction.h"
#include "models/topology/graph.h"
#include "models/topology/progress.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace relaylens::monitor {
namespace {

using namespace std::chrono_literals;
using namespace replication;

constexpr Duration time_to_ask_freely = 10s;
constexpr Duration rest = 60s;

/// Where a dump must start to begin with the transaction that its origin numbered just before `id`.
std::optional<mysql::DumpStart> before_previous(const binlog::TransactionId& id,
                                                const ServerStatus& replica) {
    if (const auto* next = std::get_if<gtid::Gtid>(&id); next && next->number > 1)
        return replica.executed - gtid::GtidSet({next->origin, next->number - 1});
    if (const auto* next = std::get_if<gtid::MariadbGtid>(&id); next && next->sequence > 2) {
        auto position = replica.mariadb_replicated;
        position.advance({next->domain, next->server_id, next->sequence - 2});
        return position;
    }
    return std::nullopt;
}

/// A row event has the time at which its statement began. If that ran for long, the transaction that was
/// committed before it may well have begun later.
WallTime not_before(const log::TransactionStart& found, const ServerStatus& replica,
                    const mysql::ConnectionOptions& source, const std::stop_token& stop) {
    const auto start = found.immediate_commit ? std::nullopt : before_previous(found.gtid, replica);
    try {
        const auto previous = start ? log::first_missing_transaction(source, *start, stop) : std::nullopt;
        if (previous && previous->position < found.position)
            return std::max(previous->logged_at, found.logged_at);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): it is purged, or another server wrote it
    }
    return found.logged_at;
}

std::optional<CommitTime> date(const CommitTimeLookup& request, const mysql::ConnectionOptions& source,
                               const std::stop_token& stop) {
    const auto& replica = *request.replica;
    mysql::DumpStart start = replica.executed;
    if (request.position)
        start = *request.position;
    else if (has_gtid_domains(replica))
        start = replica.mariadb_replicated;
    const auto found = log::first_missing_transaction(source, start, stop);
    if (!found)
        return std::nullopt;
    CommitTime dating{{.original = found->original_commit, .immediate = found->immediate_commit},
                      not_before(*found, replica, source, stop)};
    if (request.position)
        dating.commit.gtid = as_gtid(*request.position);
    else if (const auto* mariadb = std::get_if<gtid::MariadbGtid>(&found->gtid))
        dating.commit.gtid = as_gtid(*mariadb);
    else if (const auto* mysql = std::get_if<gtid::Gtid>(&found->gtid))
        dating.commit.gtid = *mysql;
    return dating;
}

CommitTimeService::Answers date_all(const std::vector<CommitTimeLookup>& requests,
                                    const mysql::ConnectionOptions& source, const std::stop_token& stop) {
    CommitTimeService::Answers answers;
    for (const auto& request : requests) {
        try {
            if (const auto dating = date(request, source, stop))
                answers.emplace_back(request.channel, *dating);
        } catch (const mysql::ServerError&) {
            break; // the rest would fail alike
        } catch (const std::exception&) {
            continue; // as for a purged binlog: this lag stays a lower bound, and says so
        }
    }
    return answers;
}

} // namespace

void CommitTimeService::ask(std::vector<CommitTimeLookup> requests, const Snapshot& snapshot,
                            const FindDefinition& find) {
    const auto now = instant_now();
    for (const auto& server : snapshot.servers | std::views::filter(is_answering)) {
        for (const auto& channel : server.channels) {
            if (channel.transactions_behind || channel.bytes_behind) // its source is answering too
                free_until_.try_emplace({server.key, channel.status.name}, now + time_to_ask_freely);
        }
    }
    std::ranges::stable_partition(requests, &CommitTimeLookup::has_no_value);
    std::map<ServerKey, std::vector<CommitTimeLookup>> batches;
    for (auto& request : requests) {
        if (!jobs_.contains(request.source) && may_ask(request, now))
            batches[request.source].push_back(std::move(request));
    }
    for (auto& [key, batch] : batches) {
        if (const auto source = find(key))
            jobs_[key] = std::async(std::launch::async, date_all, std::move(batch), source->connection,
                                    stop_.get_token());
    }
}

bool CommitTimeService::may_ask(const CommitTimeLookup& request, Instant now) {
    if (now < std::exchange(free_until_[request.channel], now))
        return true;
    auto& rests_until = rests_until_[request.source];
    if (now < rests_until)
        return false;
    rests_until = now + rest;
    return true;
}

CommitTimeService::Answers CommitTimeService::collect() {
    Answers answers;
    for (auto job = jobs_.begin(); job != jobs_.end();) {
        if (job->second.wait_for(0s) != std::future_status::ready) {
            ++job;
            continue;
        }
        auto finished = std::move(job->second);
        job = jobs_.erase(job);
        answers.append_range(finished.get());
    }
    return answers;
}

void CommitTimeService::wait(Duration patience) const {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (const auto& job : jobs_ | std::views::values)
        job.wait_until(deadline);
}

} // namespace relaylens::monitor
