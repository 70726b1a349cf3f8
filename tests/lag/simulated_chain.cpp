#include "tests/lag/simulated_chain.h"

#include <algorithm>
#include <ranges>

// How transactions move. simulated_polls.cpp has what the servers say about that.
namespace relaylens::test {
namespace {

constexpr Duration checkpoint_period = 300ms;

Instant after_any(const std::vector<Period>& periods, Instant moment) {
    for (const auto& period : periods) {
        if (moment >= period.begin && moment < period.end)
            moment = period.end;
    }
    return moment;
}

auto settings_for(const Scenario& scenario, const ReplicaSetup& setup) {
    constexpr std::array versions{"5.7.44", "8.4.2", "10.11.19-MariaDB"};
    replication::ServerSettings settings{.version = versions.at(std::to_underlying(scenario.product)),
                                         .log_bin = true,
                                         .applier_workers = setup.workers};
    if (scenario.product != Product::Mariadb) {
        settings.gtid_mode = scenario.gtids ? "ON" : "OFF";
        settings.variables[scenario.product == Product::Mysql57 ? "slave_preserve_commit_order"
                                                                : "replica_preserve_commit_order"] =
            setup.commit_order ? "ON" : "OFF";
    }
    return std::make_shared<const replication::ServerSettings>(std::move(settings));
}

} // namespace

SimulatedChain::SimulatedChain(const Scenario& scenario)
    : scenario_(scenario), dice_(scenario.seed), nodes_(scenario.replicas.size() + 1) {
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
        auto& node = nodes_[index];
        node.skew = dice_.up_to(600s);
        if (index == 0) {
            write(node);
        } else {
            const auto& source = nodes_[index - 1];
            const auto connected = Scenario::start - dice_.up_to(1s);
            node.setup = scenario.replicas[index - 1];
            node.clock_difference = std::chrono::floor<std::chrono::seconds>(node.clock(connected)) -
                                    std::chrono::floor<std::chrono::seconds>(source.clock(connected));
            apply(node, source);
            note_reports(node);
        }
        node.settings = settings_for(scenario, node.setup);
        node.place.resize(node.passages.size());
        for (std::size_t place = 0; place < node.passages.size(); ++place) {
            node.place[node.passages[place].number] = place;
            node.binlog.push_back(node.passages[place].number);
        }
        std::ranges::stable_sort(node.binlog, {},
                                 [&](std::size_t number) { return node.of(number).flushed; });
    }
}

void SimulatedChain::write(Node& origin) {
    Instant committed;
    for (auto now = Scenario::start; now < Scenario::start + scenario_.length;) {
        now += dice_.chance(scenario_.pauses)   ? dice_.up_to(6s)
               : dice_.chance(scenario_.bursts) ? dice_.step(0)
                                                : scenario_.write_gap + dice_.step(0);
        // Those that are flushed during a sync are committed as a group with it.
        committed = std::max(committed, now + dice_.step(scenario_.commit_stalls));
        began_.push_back(now - (dice_.chance(scenario_.long_statements) ? 3s + dice_.up_to(20s) : 200us));
        origin.passages.push_back({.number = origin.passages.size(), .flushed = now, .committed = committed});
    }
}

void SimulatedChain::apply(Node& node, const Node& source) {
    const auto& setup = node.setup;
    const bool in_order = setup.commit_order || setup.workers <= 1;
    auto locks = setup.row_locks;
    std::vector<Instant> free_at(std::max(setup.workers, 1U));
    Instant now = Scenario::start; // the coordinator's
    Instant all_done;
    Passage previous;
    // It makes checkpoints only between events, and while it waits for the relay log.
    const auto checkpoint_if_due = [&] {
        if (now >= node.checkpoints.back() + checkpoint_period)
            node.checkpoints.push_back(now);
    };
    const auto idle_until = [&](Instant end) {
        if (now < end)
            node.activity[now] = Activity::Idle;
        for (; now < end; now = std::min(end, now + checkpoint_period))
            checkpoint_if_due();
    };
    for (const auto number : source.binlog) {
        Passage next{.number = number};
        const auto logged = source.of(number).flushed;
        next.received = after_any(setup.network_stalls, std::max(previous.received, logged) + dice_.step(0));
        idle_until(next.received);
        now += dice_.step(scenario_.coordinator_stalls);
        if (const auto restart = after_any(setup.applier_stops, now); restart > now) {
            now = std::max(now, std::ranges::max(free_at));
            node.checkpoints.push_back(now);
            node.activity[now] = Activity::Stopped;
            now = std::max(now + 1us, restart);
            node.restarts.push_back(now);
        }
        node.activity[now] = Activity::Busy;
        next.read = now;
        checkpoint_if_due();
        if (const Instant due = std::chrono::ceil<std::chrono::seconds>(logged) + setup.delay;
            setup.delay > 0s && due > now) {
            node.activity[now] = Activity::Delaying;
            node.activity[now = due] = Activity::Busy;
        }
        if (!dice_.chance(scenario_.independent))
            now = std::max(now, all_done);
        now = std::max(now, std::ranges::min(free_at)) + dice_.step(scenario_.coordinator_stalls);
        while (free_at[next.worker] > now)
            ++next.worker;

        next.started = now + dice_.step(scenario_.worker_stalls);
        auto ready = next.started + setup.apply_time / 2 + dice_.up_to(setup.apply_time);
        if (const auto unlocked = after_any(locks, ready); unlocked > ready) {
            std::erase_if(locks, [&](const Period& lock) { return lock.begin <= ready; });
            ready = unlocked;
        }
        next.flushed = in_order ? std::max(ready, previous.flushed + 1us) : ready;
        next.committed = std::max(next.flushed + dice_.step(scenario_.commit_stalls),
                                  in_order ? previous.committed : ready);
        next.done = next.committed + dice_.step(scenario_.worker_stalls);
        // A worker wakes the coordinator first, and only then clears its row.
        next.finished = free_at[next.worker] = next.done + dice_.step(scenario_.worker_stalls);
        all_done = std::max(all_done, next.done);
        if (setup.workers == 0)
            now = next.finished;
        node.passages.push_back(previous = next);
    }
    idle_until(std::max(now, all_done) + 1s);
}

void SimulatedChain::note_reports(Node& node) const {
    auto later = Instant::max();
    for (auto& passage : node.passages | std::views::reverse) {
        if (scenario_.product == Product::Mariadb || (!scenario_.gtids && !has_rows())) {
            passage.reported = passage.done;
        } else if (scenario_.gtids) {
            passage.reported = passage.committed;
        } else {
            later = std::min(later, passage.finished);
            passage.reported = node.setup.commit_order ? later : passage.finished;
        }
    }
}

bool SimulatedChain::has_rows() const {
    return scenario_.product == Product::Mysql84 && scenario_.performance_schema;
}

SimulatedChain::Age SimulatedChain::lag(std::size_t server, std::size_t upstream, Instant moment) const {
    const bool by_position = !scenario_.gtids && scenario_.product != Product::Mariadb;
    const auto relays = std::span(nodes_).subspan(upstream + 1, by_position ? server - upstream - 1 : 0);
    Age age;
    for (const auto& passage : nodes_[server].passages) {
        const auto was_committing = [&](const Node& relay) {
            return relay.of(passage.number).flushed <= relay.polled &&
                   relay.polled < relay.of(passage.number).reported;
        };
        if (passage.reported <= moment && std::ranges::none_of(relays, was_committing))
            continue;
        const auto& above = nodes_[upstream].of(passage.number);
        age.most = std::max(age.most, moment - above.flushed);
        if (passage.committed > moment)
            age.least = std::max(age.least, moment - std::max(above.committed, above.done));
    }
    return age;
}

SimulatedChain::Age SimulatedChain::receive_lag(std::size_t server, Instant moment) const {
    Age age;
    for (const auto& passage : nodes_[server].passages) {
        if (passage.received <= moment)
            continue;
        const auto& above = nodes_[server - 1].of(passage.number);
        age.most = std::max(age.most, moment - above.flushed);
        age.least = std::max(age.least, moment - std::max(above.committed, above.done));
    }
    return age;
}

} // namespace relaylens::test
