#include "app/cli/monitor_arguments.h"

#include "app/cli/standard_output.h"
#include "models/topology/graph.h"

#include <algorithm>
#include <set>
#include <thread>

namespace relaylens::cli {
namespace {

using namespace std::chrono_literals;

constexpr Duration one_shot_interval = 250ms;
/// Enough for a silent server and a stalled link to show, and within the 10 s that Nagios allows a check.
constexpr Duration one_shot_limit = 8s;
constexpr Duration min_interval = 10ms;
constexpr Duration max_interval = 1h;

/// A damaged file must not keep anyone from servers that they have spelled out.
monitor::Settings readable_settings() {
    try {
        return monitor::load_settings();
    } catch (const Error& error) {
        complain(error.what());
        return {};
    }
}

} // namespace

MonitorArguments::MonitorArguments(CLI::App& command)
    : connection_(command, options::ConnectionArguments::Discover::Yes) {
    command.add_option("SERVER", values_->servers,
                       "[mysql://][user@]host[:port] or a saved name; by default, the saved servers");
    command
        .add_option("--lag-warning", values_->lag_warning,
                    "Lag that raises a warning (10s, unless set in the window)")
        ->type_name("TIME");
    command
        .add_option("--lag-critical", values_->lag_critical,
                    "Lag that is critical (60s, unless set in the window)")
        ->type_name("TIME");
}

void MonitorArguments::start(monitor::Monitor& monitor, const std::stop_token& stop) const {
    auto servers = connection_.servers(values_->servers, stop);
    auto settings = readable_settings();
    auto& thresholds = settings.thresholds;
    if (!values_->lag_warning.empty())
        thresholds.warning = parse_duration(values_->lag_warning);
    if (!values_->lag_critical.empty())
        thresholds.critical = parse_duration(values_->lag_critical);
    if (values_->lag_critical.empty())
        thresholds.critical = std::max(thresholds.critical, thresholds.warning);
    else if (values_->lag_warning.empty())
        thresholds.warning = std::min(thresholds.critical, thresholds.warning);
    if (thresholds.warning <= 0s || thresholds.critical < thresholds.warning)
        throw UsageError("--lag-warning must be above 0, and not above --lag-critical");
    std::ranges::move(connection_.allowed_patterns(), std::back_inserter(settings.discovery.allowed));
    monitor.set_thresholds(thresholds);
    monitor.set_discovery(std::move(settings.discovery));
    monitor.set_muted(std::move(settings.muted));
    for (auto& server : servers)
        monitor.add(std::move(server));
}

monitor::SnapshotPtr MonitorArguments::poll_until_settled(const std::stop_token& stop,
                                                          const Inspect& inspect) const {
    monitor::Monitor monitor(one_shot_interval);
    start(monitor, stop);
    const auto deadline = instant_now() + one_shot_limit;
    for (auto snapshot = monitor.latest(); snapshot; snapshot = monitor.wait_for_next(snapshot, stop)) {
        if (!snapshot->servers.empty() && (snapshot->settled || instant_now() > deadline)) {
            if (inspect)
                inspect(monitor, *snapshot);
            return snapshot;
        }
    }
    throw Cancelled();
}

PaceArguments::PaceArguments(CLI::App& command) {
    command.add_option("--interval", *interval_, "Time between polls")
        ->type_name("TIME")
        ->capture_default_str();
    command.add_option("--duration", *duration_, "Stop after this long, as in 10m")->type_name("TIME");
}

Duration PaceArguments::interval() const {
    const auto interval = parse_duration(*interval_);
    if (interval < min_interval || interval > max_interval)
        throw UsageError("--interval must be between 10ms and 1h");
    return interval;
}

std::optional<Duration> PaceArguments::duration() const {
    return duration_->empty() ? std::nullopt : std::optional(parse_duration(*duration_));
}

bool follow(const monitor::Monitor& monitor, std::optional<Duration> duration, const std::stop_token& stop,
            const std::function<void(const monitor::SnapshotPtr&)>& use) {
    std::stop_source ended;
    const std::stop_callback interrupted(stop, [&] { ended.request_stop(); });
    const std::jthread timer([&](const std::stop_token& cancelled) {
        if (duration && sleep_for(*duration, cancelled))
            ended.request_stop();
    });
    bool reached_any = false;
    auto before = std::make_shared<const replication::Snapshot>();
    for (auto snapshot = monitor.latest(); snapshot;
         snapshot = monitor.wait_for_next(snapshot, ended.get_token())) {
        if (std::ranges::any_of(snapshot->servers, [](const auto& server) {
                return server.contact != replication::Contact::Connecting;
            })) {
            reached_any |= std::ranges::any_of(snapshot->servers, replication::is_answering);
            report_problems(*snapshot, *before);
            use(snapshot);
            before = snapshot;
        }
        if (ended.stop_requested())
            break;
    }
    return reached_any;
}

void report_problems(const replication::Snapshot& snapshot, const replication::Snapshot& before) {
    std::set<std::string_view> said; // A bastion fails alike for all behind it.
    for (const auto& server : snapshot.servers) {
        if (server.problem.empty())
            continue;
        if (const auto* earlier = before.find(server.key);
            (!earlier || earlier->problem != server.problem) && said.insert(server.problem).second)
            complain(server.problem);
    }
}

} // namespace relaylens::cli
