#include "models/monitor/monitor.h"

#include "models/analysis/analyst.h"
#include "models/findings/catalogue.h"
#include "models/findings/readiness/advice.h"
#include "models/monitor/commit_time_service.h"
#include "models/monitor/evidence_service.h"
#include "models/monitor/gtid_reuse_service.h"
#include "models/monitor/server_watcher.h"
#include "models/mysql/refused_logins.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace relaylens::monitor {
namespace {

using namespace std::chrono_literals;
using namespace replication;
using Clock = std::chrono::steady_clock;

/// Replicas are polled this long after their source, so that one that keeps up has all that it showed.
constexpr Duration hop_pause = 25ms;
constexpr std::size_t max_hop_pauses = 4;
/// How long a snapshot waits for a server that has always been quick, or for a first dating.
constexpr Duration patience = 300ms;
/// A replica that lists ever new replicas must not exhaust our threads.
constexpr std::size_t max_discovered = 2000;
constexpr replication::Code failure_code = replication::fact::MonitorFailed::code;

/// Returns what `step` has thrown, if anything.
std::optional<std::string> failure_of(const auto& step) {
    try {
        step();
        return std::nullopt;
    } catch (const std::exception& failure) {
        return failure.what();
    }
}

} // namespace

class Monitor::Engine {
public:
    Engine(Duration interval, Listener listener, std::filesystem::path cache)
        : interval_(interval), listener_(std::move(listener)), analyst_(std::in_place, interval),
          gtid_reuse_(std::move(cache)),
          latest_(std::make_shared<const Snapshot>(Snapshot{.time = wall_now(), .interval = interval})),
          thread_([this](const std::stop_token& stop) { run(stop); }) {}

    ~Engine() {
        thread_.request_stop();
        thread_.join();
        for (const auto& watcher : watchers_ | std::views::values)
            watcher->stop();
    }

    ServerKey add(ServerDefinition server) {
        const std::scoped_lock lock(mutex_);
        const ServerKey key{++last_key_};
        watchers_[key] = new_watcher(key, std::move(server));
        hurry();
        return key;
    }

    /// Without a definition, removes the server.
    void replace(ServerKey key, std::optional<ServerDefinition> server) {
        const std::scoped_lock lock(mutex_);
        const auto found = watchers_.find(key);
        if (found == watchers_.end())
            return;
        retired_.push_back(found->second);
        if (server)
            found->second = new_watcher(key, std::move(*server));
        else
            watchers_.erase(found);
        hurry();
    }

    std::optional<ServerDefinition> definition(ServerKey key) const {
        const std::scoped_lock lock(mutex_);
        const auto found = watchers_.find(key);
        return found == watchers_.end() ? std::nullopt : std::optional(found->second->definition());
    }

    template <typename Value>
    void set(Value Settings::* member, Value value) {
        const std::scoped_lock lock(mutex_);
        if (settings_.*member != value && !watchers_.empty())
            hurry();
        settings_.*member = std::move(value);
    }

    SnapshotPtr wait_for_next(const SnapshotPtr& previous, const std::stop_token& stop) const {
        std::unique_lock lock(mutex_);
        return published_.wait(lock, stop, [&] { return latest_ != previous; }) ? latest_ : nullptr;
    }

private:
    using Watchers = std::map<ServerKey, std::shared_ptr<ServerWatcher>>;

    std::shared_ptr<ServerWatcher> new_watcher(ServerKey key, ServerDefinition server) {
        mysql::forget_refusal(server.connection);
        return std::make_shared<ServerWatcher>(key, std::move(server), [this, key](bool first_attempt) {
            const std::scoped_lock lock(mutex_);
            const bool was_awaited = awaited_.erase(key) > 0;
            if (first_attempt && !was_awaited)
                hurry();
            else if (was_awaited && awaited_.empty())
                wake_.notify_one();
        });
    }

    /// Starts the next round early. The caller holds the lock.
    void hurry() {
        hurried_ = true;
        wake_.notify_one();
    }

    void run(const std::stop_token& stop) {
        auto due = Clock::now() + interval_;
        bool held_back = false;
        while (wait_for_round(due, stop)) {
            if (Clock::now() >= due)
                due = std::max(due + interval_, Clock::now() + interval_ / 2);
            const auto [watchers, settings] = begin_round();
            const auto known = std::exchange(answering_, 0);
            Snapshot snapshot;
            if (const auto failure = failure_of([&] {
                    poll(watchers, stop);
                    if (!stop.stop_requested())
                        snapshot = analyse(watchers, settings);
                })) {
                analyst_.emplace(interval_); // It may be half way through an update.
                snapshot = unanalysed(watchers, settings);
                add_failure(snapshot, "analyse its polls, so the state of replication is unknown", *failure);
            }
            if (stop.stop_requested())
                return;
            // A first poll cannot know in which order to ask, nor the age of a backlog. A second follows at
            // once.
            held_back = answering_ > known && !held_back;
            if (held_back) {
                dating_.wait(patience);
                due = Clock::now();
            } else {
                publish(std::move(snapshot));
            }
        }
    }

    Snapshot unanalysed(const Watchers& watchers, const Settings& settings) const {
        Snapshot snapshot{.time = wall_now(), .interval = interval_, .thresholds = settings.thresholds};
        for (const auto& watcher : watchers | std::views::values)
            snapshot.servers.push_back(watcher->server());
        snapshot.settled = true;
        return snapshot;
    }

    /// A fault of our own is a finding, so that nothing passes for fine meanwhile. It cannot be muted.
    void add_failure(Snapshot& snapshot, std::string_view task, const std::string& reason) {
        if (snapshot.servers.empty() ||
            std::ranges::contains(snapshot.findings, failure_code, &Finding::code))
            return;
        failing_since_ = failing_since_.value_or(snapshot.time);
        const replication::fact::MonitorFailed failure{std::string(task), {reason}};
        snapshot.findings.emplace_back(finding_on(snapshot.servers.front(), failure)).since = *failing_since_;
    }

    bool wait_for_round(Clock::time_point due, const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        if (wake_.wait_until(lock, stop, due, [this] { return hurried_; })) {
            // Servers tend to be added, and to answer, in batches.
            wake_.wait_until(lock, stop, std::min(due, Clock::now() + hop_pause), [] { return false; });
        }
        return !stop.stop_requested();
    }

    std::pair<Watchers, Settings> begin_round() {
        // Destroyed after the lock is released, because their threads take it.
        std::vector<std::shared_ptr<ServerWatcher>> retired;
        const std::scoped_lock lock(mutex_);
        hurried_ = false;
        retired.swap(retired_);
        for (const auto& watcher : retired)
            watcher->stop();
        return {watchers_, settings_};
    }

    void poll(const Watchers& watchers, const std::stop_token& stop) {
        const auto deadline =
            Clock::now() + std::min<Duration>(interval_ * 4 / 5, patience + 3 * slowest_poll_);
        std::array<std::vector<const Watchers::value_type*>, max_hop_pauses + 1> levels;
        for (const auto& entry : watchers)
            levels.at(std::min(depths_[entry.first], max_hop_pauses)).push_back(&entry);
        for (const auto& level : levels) {
            if (!level.empty() && &level != &levels.front())
                sleep_for(std::min(hop_pause, interval_ / 8), stop);
            const std::scoped_lock lock(mutex_);
            for (const auto* entry : level) {
                if (entry->second->request_poll())
                    awaited_.insert(entry->first);
            }
        }
        std::unique_lock lock(mutex_);
        wake_.wait_until(lock, stop, deadline, [this] { return awaited_.empty(); });
        awaited_.clear();
    }

    Snapshot analyse(const Watchers& watchers, const Settings& settings) {
        std::vector<Server> servers;
        Instant last_answer;
        slowest_poll_ = {};
        for (const auto& watcher : watchers | std::views::values) {
            if (const auto& server = servers.emplace_back(watcher->server()); is_answering(server)) {
                ++answering_;
                last_answer = std::max(last_answer, server.status->received);
                slowest_poll_ = std::max(slowest_poll_, server.status->received - server.status->sent);
            }
        }
        for (const auto& [channel, dating] : dating_.collect())
            analyst_->learn(channel, dating);
        const auto now = instant_now();
        for (auto& result : inquiries_.collect())
            analyst_->learn(std::move(result), now);
        // The snapshot is of when the servers answered, not of when we gave up on the rest.
        const auto moment = last_answer > last_analysed_ ? last_answer : now;
        last_analysed_ = now;
        const auto mutes = [&](const Server& server, replication::Code code) {
            return !settings.muted.empty() && code != failure_code &&
                   settings.muted.contains(mute_for(server, std::string(code.name)));
        };
        auto [snapshot, datings, depths, inquiries] =
            analyst_->analyse(std::move(servers), settings.thresholds, wall_now() - (now - moment), moment,
                              mutes, gtid_reuse_.collect());
        depths_ = std::move(depths);
        const auto find = [this](ServerKey key) { return definition(key); };
        bool discovered = false;
        const auto attempt = [&](std::string_view task, const auto& step) {
            if (const auto failure = failure_of(step))
                add_failure(snapshot, task, *failure);
        };
        attempt("ask for the age of a backlog", [&] { dating_.ask(std::move(datings), snapshot, find); });
        attempt("look for the cause of lag", [&] { inquiries_.ask(std::move(inquiries), find); });
        attempt("look for reused GTIDs", [&] { gtid_reuse_.ask(snapshot, find); });
        attempt("add a discovered server", [&] { discovered = discover(snapshot, settings.discovery); });
        attempt("check the servers' settings", [&] { adviser_.advise(snapshot, moment); });
        snapshot.settled = snapshot.settled && !discovered && !dating_.is_busy() && !gtid_reuse_.is_busy();
        for (auto* findings : {&snapshot.findings, &snapshot.advice}) {
            for (auto& finding : *findings)
                finding.muted = mutes(*snapshot.find(finding.server), finding.code);
        }
        return std::move(snapshot);
    }

    bool discover(const Snapshot& snapshot, const DiscoveryRules& rules) {
        // One that has yet to answer may turn out to be the server that is seen.
        if (std::ranges::contains(snapshot.servers, Contact::Connecting, &Server::contact))
            return false;
        const auto known = discovered_.size();
        for (const auto& server : snapshot.servers) {
            if (server.contact != Contact::Seen || discovered_.size() >= max_discovered)
                continue;
            const auto witness = definition(*server.seen_by);
            auto found = witness ? discover_server(*witness, server.host, server.port, rules) : std::nullopt;
            // Only once, so that a server that the user removes stays away.
            if (found && discovered_.insert(found->connection.route()).second &&
                !is_watched(found->connection))
                add(std::move(*found));
        }
        return discovered_.size() > known;
    }

    bool is_watched(const mysql::ConnectionOptions& options) const {
        const std::scoped_lock lock(mutex_);
        return std::ranges::any_of(watchers_ | std::views::values, [&](const auto& watcher) {
            return watcher->definition().connection.route() == options.route();
        });
    }

    void publish(Snapshot snapshot) {
        auto shared = std::make_shared<const Snapshot>(std::move(snapshot));
        if (const auto failure = listener_ ? failure_of([&] { listener_(shared); }) : std::nullopt) {
            auto marked = *shared;
            add_failure(marked, "record this poll", *failure);
            shared = std::make_shared<const Snapshot>(std::move(marked));
        }
        if (!std::ranges::contains(shared->findings, failure_code, &Finding::code))
            failing_since_.reset();
        const std::scoped_lock lock(mutex_);
        latest_.swap(shared);
        published_.notify_all();
    }

    const Duration interval_;
    const Listener listener_;

    // Of the engine's thread alone.
    std::optional<Analyst> analyst_;
    readiness::Adviser adviser_;
    CommitTimeService dating_;
    EvidenceService inquiries_;
    GtidReuseService gtid_reuse_;
    std::unordered_map<ServerKey, std::size_t> depths_;
    std::set<std::string> discovered_;
    std::size_t answering_ = 0;
    Duration slowest_poll_{};
    Instant last_analysed_;
    std::optional<WallTime> failing_since_;

    mutable std::mutex mutex_;
    std::condition_variable_any wake_;
    mutable std::condition_variable_any published_;
    SnapshotPtr latest_;
    Settings settings_;
    std::uint32_t last_key_ = 0;
    bool hurried_ = false;
    std::set<ServerKey> awaited_;
    std::vector<std::shared_ptr<ServerWatcher>> retired_;
    Watchers watchers_;

    std::jthread thread_;
};

Monitor::Monitor(Duration interval, Listener listener, std::filesystem::path cache)
    : engine_(std::make_unique<Engine>(interval, std::move(listener), std::move(cache))) {}

Monitor::~Monitor() = default;

ServerKey Monitor::add(ServerDefinition server) {
    return engine_->add(std::move(server));
}

void Monitor::replace(ServerKey key, ServerDefinition server) {
    engine_->replace(key, std::move(server));
}

void Monitor::remove(ServerKey key) {
    engine_->replace(key, std::nullopt);
}

std::optional<ServerDefinition> Monitor::definition(ServerKey key) const {
    return engine_->definition(key);
}

void Monitor::set_discovery(DiscoveryRules rules) {
    engine_->set(&Settings::discovery, std::move(rules));
}

void Monitor::set_muted(std::set<MutedFinding> muted) {
    engine_->set(&Settings::muted, std::move(muted));
}

void Monitor::set_thresholds(LagThresholds thresholds) {
    engine_->set(&Settings::thresholds, thresholds);
}

SnapshotPtr Monitor::latest() const {
    return engine_->wait_for_next(nullptr, {});
}

SnapshotPtr Monitor::wait_for_next(const SnapshotPtr& previous, const std::stop_token& stop) const {
    return engine_->wait_for_next(previous, stop);
}

MutedFinding mute_for(const Server& server, std::string code) {
    return {server.identity.empty() ? server.address : server.identity, std::move(code)};
}

} // namespace relaylens::monitor
