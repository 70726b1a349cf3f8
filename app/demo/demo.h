#pragma once

#include "app/demo/staging.h"

#include <condition_variable>

namespace relaylens::demo {

struct DemoOptions {
    /// When the huge transaction is staged unasked, counted from when the demo is ready.
    std::optional<Duration> spike_after = std::chrono::seconds(8);
};

/// Four real servers, a shop that writes to them, and incidents on request. Any thread may use it, and only
/// the constructor and the destructor block.
class Demo {
public:
    /// Takes a few seconds. Throws Error, or Cancelled if `stop` is triggered meanwhile.
    explicit Demo(const std::stop_token& stop = {}, const DemoOptions& options = {});
    Demo(const Demo&) = delete;
    Demo& operator=(const Demo&) = delete;
    ~Demo();

    /// With an account that can only read. The source is first.
    std::vector<monitor::ServerDefinition> servers() const;
    const Topology& topology() const { return topology_; }
    /// A shell command that opens the mysql client on the source, as root.
    std::string client_command() const;

    void stage(Incident incident) { request(incident, true); }
    void heal(Incident incident) { request(incident, false); }
    IncidentStatus status(Incident incident) const;

private:
    struct Progress {
        bool wanted = false;
        bool in_effect = false;
        bool busy = false;
        std::string failure;
    };

    void request(Incident incident, bool wanted);
    void follow_requests(const IncidentDescription& incident);

    std::stop_source ending_;
    std::optional<std::stop_callback<std::function<void()>>> cancel_start_;
    Topology topology_;
    Staging staging_{topology_};
    mutable std::mutex mutex_;
    std::condition_variable_any requested_;
    std::array<Progress, incidents.size()> progress_;
    std::vector<std::jthread> threads_;
};

} // namespace relaylens::demo
