#include "models/findings/readiness/gtid_routes.h"

#include "models/topology/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace relaylens::readiness {
namespace {

/// The SQL is left to the routes, which know its order.
void add_standing(const Server& server, const Graph& graph, std::vector<Check>& lines) {
    for (const Code code : {code::gtid_consistency, code::gtid_mode, code::auto_position}) {
        const auto& rule = rule_named(code);
        const auto first = lines.size();
        apply_rule(rule, server, graph, CheckResult::Fail, lines);
        for (auto& line : std::span(lines).subspan(first)) {
            line = with_repair(std::move(line), {});
            line.why = rule.why;
        }
    }
}

/// Why no route can be taken on account of this server. Empty if one can.
std::optional<Check> obstacle_at(const Server& server, const Graph& graph) {
    if (auto line = unread(server).or_else([&] { return replicas_unknown(server, graph); })) {
        line->why += " Every server has to take each step, so none is offered as the next.";
        return line;
    }
    if (auto line = grant_line(server, replication::Privilege::BinlogStatus, "the binlog position",
                               fmt::format("The account cannot read the binlog position of {}.", server.name),
                               "Without it, whether a replica has caught up cannot be told."))
        return line;
    std::vector<Check> lines;
    if (!graph.replicas_of(server).empty() || server.channels.empty())
        apply_rule(rule_named(code::log_bin), server, graph, CheckResult::Fail, lines, Passing::Omitted);
    return lines.empty() ? std::nullopt : std::optional(lines.front());
}

void add_topology(Graph::Servers servers, const Graph& graph, Checklist& checklist) {
    std::erase_if(servers,
                  [](const Server* server) { return server->contact == replication::Contact::Reader; });
    std::ranges::stable_sort(servers, {},
                             [&](const Server* server) { return graph.upstream_of(*server).size(); });
    auto& lines = checklist.lines;
    bool held = false;
    Graph::Servers readable;
    for (const auto* server : servers) {
        if (auto obstacle = obstacle_at(*server, graph)) {
            held = true;
            lines.push_back(std::move(*obstacle));
        }
        if (!unread(*server)) {
            add_standing(*server, graph, lines);
            readable.push_back(server);
        }
    }
    if (readable.empty())
        return;
    const auto is_alike = [&](const Server* other) {
        return share_gtid_kind(*other->status, *readable.front()->status);
    };
    if (!std::ranges::all_of(readable, is_alike)) {
        auto& line = lines.emplace_back(line_about(*readable.front(), code::gtid_mode));
        line.result = CheckResult::Fail;
        line.found = "MySQL and MariaDB";
        line.wanted = "one of the two";
        line.summary = fmt::format("The topology of {} has both MySQL and MariaDB.", line.name);
        line.why = "Neither understands the other's GTIDs, so no route leads to auto-positioning.";
        return;
    }
    auto routes = gtid_routes(readable, graph, held);
    if (!routes.empty() && routes.front().name == "online") {
        for (const auto& step : routes.front().steps) {
            if (step.state == Step::State::Next)
                lines.append_range(step.actions);
        }
    }
    std::ranges::move(routes, std::back_inserter(checklist.routes));
}

} // namespace

Checklist gtid_checklist(const Snapshot& snapshot) {
    const Graph graph(snapshot.servers);
    Checklist checklist;
    for (const auto& cluster : graph.clusters())
        add_topology(cluster, graph, checklist);
    return checklist;
}

} // namespace relaylens::readiness
