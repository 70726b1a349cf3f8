#include "models/findings/readiness/gtid_routes.h"

#include "models/base/text.h"
#include "models/findings/readiness/channel_hazards.h"
#include "models/topology/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

namespace relaylens::readiness {
namespace {

using replication::ThreadState;
using Action = std::optional<RepairSteps>;

/// The values of a variable, in the only order in which they can be set.
using Ladder = std::span<const std::string_view>;
constexpr std::array<std::string_view, 3> consistency_ladder{"OFF", "WARN", "ON"};
constexpr std::array<std::string_view, 4> mode_ladder{"OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON"};

bool is_below(Ladder ladder, std::string_view value, std::string_view rung) {
    return std::ranges::find(ladder, value) < std::ranges::find(ladder, rung);
}

bool is_on(const Server& server) {
    return server.status->settings->gtid_mode == "ON";
}

/// Whether the application writes to it.
bool is_writer(const Subject& subject) {
    return subject.server.group ? false : !subject.is_replica() || subject.graph.in_ring(subject.server);
}

/// Lays out a route step by step. The first step that has actions is the next.
class RouteBuilder {
public:
    RouteBuilder(std::string name, const Graph::Servers& servers, const Graph& graph, bool held)
        : route_{std::move(name), servers.front()->name}, servers_(servers), graph_(graph), blocked_(held) {}

    void begin(std::string title, std::string why) {
        close_step();
        route_.steps.push_back({std::move(title), std::move(why)});
    }
    void by_hand() { route_.steps.back().state = Step::State::ByHand; }
    void has_marker() { route_.steps.back().has_marker = true; }
    /// Whether the step that has begun can be done now.
    bool is_next() const { return !blocked_; }

    void on_servers(const std::function<Action(const Subject&)>& action) {
        for (const auto* server : servers_)
            add({*server, graph_}, action);
    }

    void on_channels(const std::function<Action(const Subject&)>& action) {
        for (const auto* server : servers_) {
            for (const auto& channel : server->channels) {
                if (traits_of(channel.kind).has_replica_status)
                    add({*server, graph_, &channel}, action);
            }
        }
    }

    /// Empty if nothing is left to do.
    std::optional<Route> finish() {
        close_step();
        return has_work_ ? std::optional(std::move(route_)) : std::nullopt;
    }

private:
    void add(const Subject& subject, const std::function<Action(const Subject&)>& action) {
        auto repair = action(subject);
        if (!repair)
            return;
        auto& step = route_.steps.back();
        auto line = line_about(subject.server, code::gtid_next_step, subject.channel);
        line.result = CheckResult::Warn;
        line.summary = fmt::format("Next on {}: {}.", subject.server.name, step.title);
        line.why = step.why;
        step.actions.push_back(with_repair(std::move(line), std::move(*repair)));
    }

    void close_step() {
        if (route_.steps.empty() || route_.steps.back().state == Step::State::ByHand)
            return;
        auto& step = route_.steps.back();
        step.state = step.actions.empty() ? Step::State::Done
                     : blocked_           ? Step::State::Later
                                          : Step::State::Next;
        has_work_ |= !step.actions.empty();
        blocked_ |= has_work_;
    }

    Route route_;
    const Graph::Servers& servers_;
    const Graph& graph_;
    bool blocked_;
    bool has_work_ = false;
};

RepairSteps printed_later() {
    return remark(
        "Check again when this step is the next: its SQL depends on how far the servers have come.");
}

void climb(RouteBuilder& route, std::string_view variable, std::string_view rung, std::string why) {
    route.begin(fmt::format("Set {} to {}", variable, rung), std::move(why));
    route.on_servers([&](const Subject& subject) -> Action {
        const auto& settings = subject.settings;
        const bool below =
            variable == "gtid_mode"
                ? is_below(mode_ladder, settings.gtid_mode, rung)
                : is_below(consistency_ladder, value_of(settings, variable).value_or("ON"), rung);
        return below ? Action(set_variable(settings, variable, rung)) : std::nullopt;
    });
}

/// The first GTID that the server had yet to give out when it had no anonymous transaction open. Whoever
/// has applied it is past them all, at any depth and whatever has been written since.
gtid::Gtid marker_of(const Server& server) {
    const gtid::Origin origin{*server.status->uuid};
    const auto used = server.status->executed.intervals_of(origin);
    return {origin, used.empty() ? 1 : used.back().last + 1};
}

bool commits_marker(const Subject& subject) {
    return is_writer(subject) && !subject.status.super_read_only;
}

/// Of the writers whose transactions reach the server.
gtid::GtidSet markers_above(const Subject& replica) {
    gtid::GtidSet markers;
    for (const auto* above : replica.graph.upstream_of(replica.server)) {
        if (above != &replica.server && commits_marker({*above, replica.graph}))
            markers.add(marker_of(*above));
    }
    return markers;
}

/// For a channel whose source answers. Empty once it has applied all of that source's binlog.
Action catch_up(const Subject& subject) {
    const auto& end = subject.source()->status->binlog_end;
    const auto& channel = subject.channel->status;
    return channel.applied >= end ? Action() : RepairSteps{step::WaitForPosition{channel.name, end}};
}

void drain_anonymous(RouteBuilder& route) {
    route.begin("Wait until no anonymous transaction is open",
                "Those that began earlier have to end. Check again once the count is 0 on every server.");
    route.on_servers([](const Subject& subject) -> Action {
        if (is_on(subject.server) || subject.status.anonymous_transactions == 0)
            return std::nullopt;
        return statements("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count';");
    });
    // Below a read-only source no marker will come, but its binlog stands still and can be caught up with.
    route.on_channels([&](const Subject& subject) -> Action {
        if (!route.is_next() || is_on(*subject.source()))
            return std::nullopt;
        const Subject source{*subject.source(), subject.graph};
        return commits_marker(source) || !markers_above(source).empty() ? Action() : catch_up(subject);
    });
}

void switch_mode_on(RouteBuilder& route, const Graph::Servers& servers) {
    route.begin("Wait until every replica has applied the anonymous transactions, then set gtid_mode to ON",
                "An empty transaction marks their end, and each replica waits for it. Let every wait return "
                "before you go on. Older binlogs are then of no use for a restore, so take a new backup.");
    if (std::ranges::all_of(servers, [](const Server* server) { return is_on(*server); }))
        return;
    if (!route.is_next()) {
        route.on_servers(
            [](const Subject& subject) { return is_on(subject.server) ? Action() : printed_later(); });
        return;
    }
    route.has_marker();
    route.on_servers([](const Subject& subject) -> Action {
        if (!commits_marker(subject) || subject.graph.replicas_of(subject.server).empty())
            return std::nullopt;
        return replication::commit_empty_transactions(gtid::GtidSet(marker_of(subject.server)));
    });
    route.on_servers([](const Subject& subject) {
        const auto markers = markers_above(subject);
        return markers.empty() ? Action() : RepairSteps{step::WaitForGtids{markers}};
    });
    route.on_servers([](const Subject& subject) {
        return is_on(subject.server) ? Action() : set_variable(subject.settings, "gtid_mode", "ON");
    });
}

/// `change` gets the statement that switches the channel over, unless that is not safe.
void switch_channels(RouteBuilder& route,
                     const std::function<RepairSteps(const Subject&, const RepairSteps&)>& change) {
    route.on_channels([&](const Subject& subject) -> Action {
        const auto& channel = subject.channel->status;
        if (channel.auto_position)
            return std::nullopt;
        if (const auto hazard = route.is_next() ? auto_position_hazard(subject) : ""; !hazard.empty())
            return remark(hazard);
        return change(subject, {step::UseAutoPosition{channel.name}});
    });
}

void switch_channels_online(RouteBuilder& route) {
    route.begin("Switch each replica to positioning by GTID",
                "Replication pauses for a moment. Writes go on.");
    switch_channels(route, [&](const Subject& subject, const RepairSteps& change) {
        const auto& channel = subject.channel->status;
        const auto repair = while_stopped({&channel, 1}, Threads::Both, change);
        // The source resends from the start of a binlog, which must be one with no anonymous transaction.
        const bool catches_up = route.is_next() && !has_gtid_domains(subject.status) &&
                                channel.receiver == ThreadState::Running &&
                                channel.applier == ThreadState::Running &&
                                !subject.source()->status->executed.empty();
        return catches_up ? RepairSteps{step::WaitForGtids{subject.source()->status->executed}} + repair
                          : repair;
    });
}

std::optional<Route> online_route(RouteBuilder route, const Graph::Servers& servers) {
    climb(route, "enforce_gtid_consistency", "WARN",
          "Then let the usual workload run, and mend every statement that the error log warns of.");
    climb(route, "enforce_gtid_consistency", "ON",
          "Only once the error logs have no more warnings: such statements fail from now on.");
    climb(route, "gtid_mode", "OFF_PERMISSIVE",
          "Servers then accept transactions with GTIDs. All of them must, before any makes one.");
    climb(route, "gtid_mode", "ON_PERMISSIVE",
          "New transactions then get GTIDs, and anonymous ones still apply.");
    drain_anonymous(route);
    switch_mode_on(route, servers);
    switch_channels_online(route);
    return route.finish();
}

void provide_account(RouteBuilder& route, const Graph::Servers& servers) {
    route.begin("Have a replication account", "Replicas log in to their source with it.");
    if (servers.size() > 1)
        return;
    route.by_hand();
    route.on_servers([](const Subject& subject) {
        return (subject.settings.dialect.has_random_passwords
                    ? statements("CREATE USER IF NOT EXISTS 'replica'@'%' IDENTIFIED BY RANDOM PASSWORD;")
                    : remark("Then give it a password, and unlock it, with ALTER USER.") +
                          statements("CREATE USER IF NOT EXISTS 'replica'@'%' ACCOUNT LOCK;")) +
               statements("GRANT REPLICATION SLAVE ON *.* TO 'replica'@'%';");
    });
}

Action restart_with_gtids(const Subject& subject) {
    if (is_on(subject.server))
        return std::nullopt;
    RepairSteps repair;
    for (const auto* variable : {"gtid_mode", "enforce_gtid_consistency"}) {
        repair += set_at_restart(subject.settings, variable, "ON");
        // A persisted value would override the option file.
        if (subject.settings.dialect.has_set_persist)
            repair += statements(fmt::format("RESET PERSIST IF EXISTS {};", variable));
    }
    return is_writer(subject) ? repair + set_at_restart(subject.settings, "read_only", "ON") : repair;
}

std::optional<Route> offline_route(RouteBuilder route, const Graph::Servers& servers) {
    provide_account(route, servers);
    route.begin("Make every server read-only", "Writes fail from here to the last step.");
    route.on_servers([](const Subject& subject) {
        return is_on(subject.server) || subject.status.super_read_only
                   ? Action()
                   : statements("SET GLOBAL super_read_only = ON;");
    });
    route.begin("Let every replica catch up",
                "A transaction without a GTID cannot be replicated after the restart. Check again until this "
                "step is done.");
    route.on_channels([&](const Subject& subject) -> Action {
        const auto* source = subject.source();
        if (source && is_on(*source))
            return std::nullopt;
        return route.is_next() ? catch_up(subject) : printed_later();
    });
    route.begin("Restart every server with gtid_mode and enforce_gtid_consistency ON",
                "Sources first. A replica cannot connect until it has been restarted too.");
    route.on_servers(restart_with_gtids);
    route.begin("Switch each replica to auto-positioning",
                "It then asks its source for the GTIDs that it lacks.");
    switch_channels(route, [](const Subject& subject, const RepairSteps& change) {
        return RepairSteps{step::StopReplica{subject.channel->status.name}} + change;
    });
    route.begin("Take a new backup",
                "Backups and binlogs from before have no GTIDs, and cannot seed a replica.");
    route.by_hand();
    route.begin("Start the replicas, and make the source writable",
                "Leave it read-only if another server has taken over from it.");
    route.on_channels([&](const Subject& subject) {
        const auto& channel = subject.channel->status;
        const bool runs = channel.auto_position && channel.receiver == ThreadState::Running &&
                          channel.applier == ThreadState::Running;
        return runs ? Action() : RepairSteps{step::StartReplica{channel.name}};
    });
    route.on_servers([](const Subject& subject) -> Action {
        if (!is_writer(subject) || (is_on(subject.server) && !subject.status.read_only))
            return std::nullopt;
        return RepairSteps{step::SetVariable{"read_only", "OFF"}, step::OptionFileLine{"read_only", "OFF"}};
    });
    return route.finish();
}

} // namespace

std::vector<Route> gtid_routes(const Graph::Servers& servers, const Graph& graph, bool held) {
    std::vector<Route> routes;
    const auto add = [&](std::optional<Route> route) {
        if (route)
            routes.push_back(std::move(*route));
    };
    RouteBuilder online("online", servers, graph, held);
    if (has_gtid_domains(*servers.front()->status)) {
        switch_channels_online(online);
        add(online.finish());
        return routes;
    }
    add(online_route(std::move(online), servers));
    // Once all have GTIDs, only a source that is still read-only shows that this route was taken.
    if (std::ranges::any_of(servers, [&](const Server* server) {
            return !is_on(*server) || (is_writer({*server, graph}) && server->status->read_only);
        }))
        add(offline_route({"offline", servers, graph, held}, servers));
    return routes;
}

} // namespace relaylens::readiness
