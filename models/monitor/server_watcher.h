#pragma once

#include "models/monitor/server_definition.h"
#include "models/topology/snapshot.h"

#include <condition_variable>
#include <functional>
#include <thread>

namespace relaylens::monitor {

/// Keeps one server's connection, and polls it on request. It has a thread of its own, because in a pool a
/// few dead hosts would stall the rest during the very outage being watched.
class ServerWatcher {
public:
    /// Called on the watcher's thread after each attempt.
    using Finished = std::function<void(bool first_attempt)>;

    ServerWatcher(replication::ServerKey key, ServerDefinition definition, Finished finished);

    const ServerDefinition& definition() const { return definition_; }

    /// Does nothing while a poll is under way, during a back-off, or after a refused login.
    /// Returns whether an answer is expected soon.
    bool request_poll();
    /// What the polls have shown so far.
    replication::Server server() const;
    /// Lets the thread end, so that many can end at once before each is destroyed.
    void stop() { thread_.request_stop(); }

private:
    void run(const std::stop_token& stop);
    void note_answer(std::shared_ptr<const replication::ServerStatus> status);
    void note_failure(const std::exception& failure);

    const ServerDefinition definition_;
    const Finished finished_;
    mutable std::mutex mutex_;
    std::condition_variable_any requested_;
    replication::Server server_;
    std::optional<Instant> busy_since_;
    Instant retry_at_;
    Duration back_off_{};
    std::jthread thread_;
};

} // namespace relaylens::monitor
