#include "models/monitor/evidence_service.h"

#include "models/monitor/backlog_sample.h"
#include "models/mysql/probe/applier_probe.h"
#include "models/mysql/probe/table_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace relaylens::monitor {
namespace {

using namespace std::chrono_literals;
using namespace replication;

constexpr std::ptrdiff_t max_at_once = 8;
/// Sources send this many samples at once, however many of their replicas lag.
constexpr std::ptrdiff_t max_dumps_per_source = 2;
/// A connection outlasts its spell of lag by this much, so that lag that comes and goes needs no new ones.
constexpr Duration linger = 30s;

} // namespace

GatheredEvidence EvidenceService::inquire(const EvidenceRequest& inquiry, Line& line,
                                          const std::optional<mysql::ConnectionOptions>& source,
                                          const std::stop_token& stop) {
    const auto began = instant_now();
    GatheredEvidence result{.channel = inquiry.channel, .head = inquiry.head};
    // Returns why it failed, if it did.
    const auto attempt = [](const auto& action) -> std::string {
        try {
            action();
            return "";
        } catch (const std::exception& failure) {
            return failure.what();
        }
    };
    const auto on_replica = [&](const auto& action) {
        auto failure = attempt([&] {
            if (!line.connection)
                line.connection =
                    std::make_unique<mysql::Connection>(mysql::with_statement_timeout(line.replica), stop);
            action(*line.connection);
        });
        if (!failure.empty())
            line.connection.reset();
        return failure;
    };

    using enum replication::BlindSpot::Of;
    if (inquiry.reads_locks) {
        const auto failure =
            on_replica([&](auto& replica) { result.applier = probe_applier(replica, inquiry); });
        if (!failure.empty())
            result.applier = {.blind_spots = {{.what = Locks, .error = {failure}}}};
    }
    if (inquiry.reads_binlog) {
        auto& backlog = result.backlog.emplace();
        const auto failure = source ? attempt([&] { backlog = sample_backlog(*source, inquiry, stop); }) : "";
        if (!source || !failure.empty()) {
            result.binlog_blind_spots = {{.what = Binlog, .error = {failure}}};
        } else if (const auto lost = on_replica([&](auto& replica) {
                       result.binlog_blind_spots =
                           look_up_keys(replica, backlog.transactions, inquiry.status.filters);
                   });
                   !lost.empty()) {
            backlog = {};
            result.binlog_blind_spots = {{.what = Tables, .error = {lost}}};
        }
    }
    result.took = instant_now() - began;
    return result;
}

void EvidenceService::ask(std::vector<EvidenceRequest> inquiries, const FindDefinition& find) {
    const auto login_for = [&](ServerKey key) {
        return find(key).transform([](const ServerDefinition& server) { return server.connection; });
    };
    const auto now = instant_now();
    std::erase_if(lines_, [&](const auto& entry) {
        return !entry.second.job.valid() && now - entry.second.last_asked > linger;
    });
    std::ranges::stable_sort(
        inquiries, {}, [&](const EvidenceRequest& inquiry) { return lines_[inquiry.channel].last_asked; });
    const auto all_lines = lines_ | std::views::values;
    auto running = std::ranges::count_if(all_lines, [](const Line& line) { return line.job.valid(); });
    for (auto& inquiry : inquiries) {
        auto& line = lines_[inquiry.channel];
        const auto replica = login_for(inquiry.channel.first);
        const bool source_is_busy =
            inquiry.reads_binlog &&
            std::ranges::count(all_lines, inquiry.source, &Line::dumps_from) >= max_dumps_per_source;
        if (running == max_at_once || line.job.valid() || !replica || source_is_busy)
            continue;
        ++running;
        if (std::exchange(line.replica, *replica) != *replica)
            line.connection.reset();
        line.last_asked = now;
        if (inquiry.reads_binlog)
            line.dumps_from = inquiry.source;
        auto source = inquiry.source_answers ? login_for(inquiry.source) : std::nullopt;
        line.job = std::async(std::launch::async, inquire, std::move(inquiry), std::ref(line),
                              std::move(source), stop_.get_token());
    }
}

std::vector<GatheredEvidence> EvidenceService::collect() {
    std::vector<GatheredEvidence> results;
    for (auto& line : lines_ | std::views::values) {
        if (!line.job.valid() || line.job.wait_for(0s) != std::future_status::ready)
            continue;
        line.dumps_from.reset();
        results.push_back(line.job.get());
    }
    return results;
}

} // namespace relaylens::monitor
