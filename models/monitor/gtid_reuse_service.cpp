#include "models/monitor/gtid_reuse_service.h"

#include "models/base/diagnostic_log.h"
#include "models/monitor/reused_gtids.h"
#include "models/topology/graph.h"
#include "models/topology/progress.h"

#include <algorithm>
#include <utility>

namespace relaylens::monitor {
namespace {

using namespace std::chrono_literals;
using namespace replication;

constexpr Duration comparison_period = 5min;

struct SourceAndReplicas {
    ComparedServer source;
    std::map<ServerKey, ComparedServer> replicas;
};
using ComparisonsBySource = std::map<ServerKey, SourceAndReplicas>;

bool has_readable_gtids(const Server& server) {
    return is_answering(server) && !server.alias_of && server.status->uuid && has_gtids(*server.status) &&
           !server.status->binlog_end.file.empty();
}

bool has_in_binlog(const ServerStatus& status, const gtid::Gtid& gtid) {
    return status.executed.contains(gtid) && !status.purged.contains(gtid);
}

GtidReuseService::Verdicts compare_all(const ComparisonsBySource& comparisons, const std::stop_token& stop) {
    const auto attempt = [&](const auto& step) {
        try {
            if (!stop.stop_requested())
                step();
        } catch (const std::exception& failure) { // as for a missing grant
            diagnostic("cannot look for reused GTIDs: {}", failure.what());
        }
    };
    GtidReuseService::Verdicts verdicts;
    for (const auto& [source_key, comparison] : comparisons) {
        std::vector<TransactionCopy> firsts;
        attempt([&] { firsts = first_after_starts(comparison.source, stop); });
        for (const auto& [key, replica] : comparison.replicas) {
            attempt([&] {
                auto reused = proven_reuse(replica, *comparison.source.status->uuid, stop);
                for (const auto& first : firsts) {
                    if (!reused && has_in_binlog(*replica.status, first.gtid) &&
                        has_other_transaction(replica, first, stop))
                        reused = first.gtid;
                }
                verdicts[{key, source_key}] = reused;
            });
        }
    }
    return verdicts;
}

} // namespace

void GtidReuseService::ask(const Snapshot& snapshot, const FindDefinition& find) {
    std::erase_if(reused_, [&](const auto& entry) {
        const auto* replica = snapshot.find(entry.first.first);
        return !replica || !replica->status || !replica->status->executed.contains(entry.second);
    });
    const auto now = instant_now();
    std::map<std::size_t, ComparisonsBySource> batches;
    for (const auto& replica : snapshot.servers) {
        if (!has_readable_gtids(replica) || !replica.status->settings->log_replica_updates)
            continue;
        for (const auto& channel : replica.channels) {
            const auto job = std::to_underlying(*channel.source) % jobs_.size();
            auto& due = due_.try_emplace({replica.key, *channel.source}, now).first->second;
            if (now < due || jobs_.at(job).valid() || !traits_of(channel.kind).reads_binlog)
                continue;
            const auto& source = *snapshot.find(*channel.source);
            const auto source_definition = find(source.key), replica_definition = find(replica.key);
            if (!source_definition || !replica_definition || !has_readable_gtids(source) ||
                replica.status->executed.of_server(*source.status->uuid).empty())
                continue;
            due = now + comparison_period;
            auto& comparison = batches[job][source.key];
            comparison.source = {source_definition->connection, source.status};
            comparison.replicas[replica.key] = {replica_definition->connection, replica.status, cache_};
        }
    }
    for (auto& [job, batch] : batches)
        jobs_.at(job) = std::async(std::launch::async, compare_all, std::move(batch), stop_.get_token());
}

const ReusedGtids& GtidReuseService::collect() {
    for (auto& job : jobs_) {
        if (!job.valid() || job.wait_for(0s) != std::future_status::ready)
            continue;
        for (const auto& [pair, gtid] : job.get()) {
            if (gtid)
                reused_[pair] = *gtid;
            else
                reused_.erase(pair);
        }
    }
    return reused_;
}

bool GtidReuseService::is_busy() const {
    return std::ranges::any_of(jobs_, [](const auto& job) { return job.valid(); });
}

} // namespace relaylens::monitor
