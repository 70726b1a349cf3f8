#include "models/base/text.h"
#include "models/report/status/status_report.h"
#include "models/topology/graph.h"
#include "models/topology/wording.h"

#include <fmt/format.h>

#include <set>

namespace relaylens::report {
namespace {

using namespace replication;
using Sample = std::optional<double>;

std::string label(std::string_view name, std::string_view value) {
    std::string text = std::string(name) + "=\"";
    for (const char character : printable(value)) {
        if (character == '\\' || character == '"')
            text += '\\';
        text += character;
    }
    return text + '"';
}

Sample in_seconds(const std::optional<Duration>& duration) {
    return duration.transform(to_seconds);
}

template <typename Number>
Sample number(const std::optional<Number>& value) {
    return value.transform([](Number known) { return static_cast<double>(known); });
}

class Metrics {
public:
    explicit Metrics(const Snapshot& snapshot) {
        std::set<std::string_view> addresses; // Prometheus rejects a series that is given twice
        for (const auto& server : snapshot.servers) {
            if (is_monitored(server) && addresses.insert(server.address).second)
                servers_.push_back(&server);
        }
    }

    void begin(std::string_view name, std::string_view help) {
        name_ = name;
        text_ += fmt::format("# HELP relaylens_{0} {1}\n# TYPE relaylens_{0} gauge\n", name, help);
    }

    void add(const std::string& labels, Sample sample) {
        if (sample)
            text_ +=
                fmt::format("relaylens_{}{} {}\n", name_, labels.empty() ? "" : '{' + labels + '}', *sample);
    }

    void per_server(std::string_view name, std::string_view help, Sample (*read)(const Server&)) {
        begin(name, help);
        for (const auto* server : servers_)
            add(label("server", server->address), read(*server));
    }

    void per_channel(std::string_view name, std::string_view help, Sample (*read)(const Channel&)) {
        begin(name, help);
        for (const auto* server : servers_) {
            for (const auto& channel : server->channels) {
                if (is_answering(*server))
                    add(label("server", server->address) + ',' + label("channel", channel.status.name),
                        read(channel));
            }
        }
    }

    /// For the channels that a silent server had, and once for a server that may have some.
    void add_for_unseen_channels(double sample) {
        for (const auto* server : servers_) {
            const auto labels = label("server", server->address) + ',';
            const bool hides_channels =
                !server->status || server->status->missing_grants.contains(Privilege::ReplicaStatus);
            if (server->channels.empty() &&
                (is_answering(*server) ? server->health != Health::Source : hides_channels))
                add(labels + label("channel", ""), sample);
            for (const auto& channel : server->channels) {
                if (!is_answering(*server))
                    add(labels + label("channel", channel.status.name), sample);
            }
        }
    }

    const std::string& text() const { return text_; }

private:
    Graph::Servers servers_;
    std::string_view name_;
    std::string text_;
};

} // namespace

std::string status_metrics(const Snapshot& snapshot) {
    Metrics metrics(snapshot);
    metrics.begin("poll_timestamp_seconds", "When the servers were last polled.");
    metrics.add("", to_seconds(snapshot.time.time_since_epoch()));
    metrics.per_server("up", "Whether the server answers polls.",
                       [](const Server& server) { return Sample(is_answering(server)); });
    metrics.per_server("transactions_per_second", "Transactions committed, replicated ones included.",
                       [](const Server& server) { return server.transactions_per_second; });
    metrics.per_channel("lag_seconds",
                        "Age of the oldest transaction that is not applied. Absent if unknown.",
                        [](const Channel& channel) { return in_seconds(channel.lag.value); });
    metrics.per_channel("lag_min_seconds", "Lower bound of the lag.",
                        [](const Channel& channel) { return in_seconds(channel.lag.at_least); });
    metrics.per_channel("lag_max_seconds", "Upper bound of the lag.",
                        [](const Channel& channel) { return in_seconds(channel.lag.at_most); });
    metrics.per_channel("lag_known", "Whether the lag is known.",
                        [](const Channel& channel) { return Sample(channel.lag.value.has_value()); });
    metrics.add_for_unseen_channels(0);
    metrics.per_channel("hop_lag_seconds", "Lag behind the direct source.",
                        [](const Channel& channel) { return in_seconds(channel.hop_lag.value); });
    metrics.per_channel("receive_lag_seconds", "Age of the oldest transaction that has not arrived.",
                        [](const Channel& channel) { return in_seconds(channel.receive_lag.value); });
    metrics.per_channel("configured_delay_seconds", "Delays configured between the origin and the replica.",
                        [](const Channel& channel) { return in_seconds(channel.path_delay); });
    metrics.per_channel("seconds_behind_source", "The replica's own Seconds_Behind_Source.",
                        [](const Channel& channel) { return number(channel.status.seconds_behind_source); });
    metrics.per_channel("transactions_behind", "Transactions of the origin that are not applied.",
                        [](const Channel& channel) { return number(channel.transactions_behind); });
    metrics.per_channel("receiver_running", "Whether the receiver is connected.", [](const Channel& channel) {
        return Sample(channel.status.receiver == ThreadState::Running);
    });
    metrics.per_channel("applier_running", "Whether the applier runs.", [](const Channel& channel) {
        return Sample(channel.status.applier == ThreadState::Running);
    });

    metrics.begin("finding", "A problem that stands and is not muted.");
    std::set<std::string> series;
    for (const auto& finding : snapshot.findings) {
        const auto labels = fmt::format(
            "{},{},{},{}", label("code", finding.code.name), label("severity", name_of(finding.severity)),
            label("server", snapshot.find(finding.server)->address), label("channel", finding.channel));
        if (!finding.muted && series.insert(labels).second)
            metrics.add(labels, 1);
    }
    return metrics.text();
}

} // namespace relaylens::report
