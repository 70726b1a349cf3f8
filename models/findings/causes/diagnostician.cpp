#include "models/findings/causes/diagnostician.h"

#include "models/topology/health.h"

#include <algorithm>
#include <ranges>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

/// A transaction that has surely waited this long opens a case. It takes half as much to keep one open.
constexpr Duration sustained_lag = 1s;
constexpr std::size_t max_rates = 300;

Duration sure_lag(const Channel& channel) {
    // A delayed applier sleeps in whole seconds.
    const auto by_design = channel.path_delay > 0s ? channel.path_delay + 1s : 0s;
    return std::max(channel.lag.at_least, channel.lag.likely_at_least).value_or(0s) - by_design;
}

/// Its lag need not be waited out: it will last.
bool is_halted(const Channel& channel) {
    return channel.health >= Health::Stopped && channel.lag.at_least > 0s;
}

} // namespace

void Diagnostician::WriteRates::note(const ServerStatus& status) {
    if (status.sent - at < 900ms)
        return;
    if (!end.file.empty() && end.file == status.binlog_end.file && end <= status.binlog_end)
        rates.emplace_back(status.sent, static_cast<double>(status.binlog_end.offset - end.offset) /
                                            to_seconds(status.sent - at));
    if (rates.size() > max_rates)
        rates.pop_front();
    end = status.binlog_end;
    at = status.sent;
}

std::optional<double> Diagnostician::WriteRates::before(Instant moment) const {
    std::vector<double> earlier;
    for (const auto& [until, rate] : rates) {
        if (until <= moment)
            earlier.push_back(rate);
    }
    if (earlier.empty())
        return std::nullopt;
    std::ranges::sort(earlier);
    return earlier[(earlier.size() - 1) / 2];
}

std::vector<EvidenceRequest> Diagnostician::update(std::span<Server> servers, const Graph& graph,
                                                   const LagThresholds& thresholds, Instant now) {
    std::erase_if(write_rates_, [&](const auto& entry) { return !graph.contains(entry.first); });
    std::vector<Server*> examined;
    for (auto& server : servers | std::views::filter(is_examined)) {
        examined.push_back(&server);
        if (!graph.replicas_of(server).empty())
            write_rates_[server.key].note(*server.status);
    }
    // A replica's diagnosis may quote that of its source.
    std::ranges::stable_sort(examined, {},
                             [&](const Server* server) { return graph.upstream_of(*server).size(); });

    const auto opening_lag = std::min(sustained_lag, thresholds.warning / 2);
    const auto is_behind = [&](const Channel& channel) { // Between two transactions, no worker's stamp shows
                                                         // how old the backlog is, and the lower bound drops.
        return is_halted(channel) || sure_lag(channel) >= opening_lag / 2 ||
               lag_beyond(channel.lag, channel.path_delay) >= opening_lag * 1.5;
    };
    auto earlier = std::exchange(cases_, {});
    std::vector<EvidenceRequest> requests;
    for (auto* replica : examined) {
        for (auto& channel : replica->channels | std::views::filter(is_behind)) {
            const ChannelId id{replica->key, channel.status.name};
            const auto& source = *graph.source_of(channel);
            if (auto kept = earlier.extract(id); kept && kept.mapped().source == source.key)
                cases_.insert(std::move(kept));
            else if (is_halted(channel) || sure_lag(channel) >= opening_lag)
                cases_.emplace(
                    id,
                    OpenCase{source.key,
                             {now, write_rates_[source.key].before(now - lag_beyond(channel.hop_lag, 0s))}});
            else
                continue;
            auto& lag_case = cases_.at(id).lag_case;
            channel.diagnosis = lag_case.update({*replica, channel, source, thresholds}, now);
            if (auto request = lag_case.next_request(*replica, channel, now)) {
                request->source_answers = is_answering(source);
                request->alone = std::ranges::count_if(replica->channels, is_behind) == 1;
                requests.push_back(std::move(*request));
            }
        }
    }
    return requests;
}

void Diagnostician::learn(GatheredEvidence result, Instant now) {
    if (const auto found = cases_.find(result.channel); found != cases_.end())
        found->second.lag_case.learn(std::move(result), now);
}

bool Diagnostician::is_pending(Instant now) const {
    return std::ranges::any_of(cases_ | std::views::values,
                               [&](const OpenCase& open) { return open.lag_case.is_pending(now); });
}

} // namespace relaylens::replication
