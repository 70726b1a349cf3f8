#pragma once

#include "models/findings/diagnosis.h"
#include "models/history/poll_maker.h"
#include "models/history/writer.h"

#include <functional>

namespace relaylens::test {

constexpr WallTime new_year = std::chrono::sys_days(std::chrono::year(2027) / 1 / 1);

/// What a monitor would publish of a source, db1, and its replicas db2, db3 and so on, all in sync at first.
/// Servers are addressed by their numbers.
class Fleet {
public:
    explicit Fleet(int replicas, WallTime start = new_year);

    replication::Server& server(int number) { return snapshot.servers.at(number - 1); }
    replication::Channel& channel(int number) { return server(number).channels.at(0); }
    replication::ServerStatus& status(int number) { return *statuses_.at(number - 1); }
    replication::ServerSettings& settings(int number) { return *settings_.at(number - 1); }

    void replicate(int replica, int source);
    void set_lag(int replica, std::optional<Duration> lag);
    void set_lower_bound(int replica, Duration bound);
    void diagnose(int replica, replication::Diagnosis diagnosis);
    replication::Finding& add_finding(int number, std::string_view code, replication::Severity severity,
                                      std::string summary);

    /// Takes a poll, and moves the clock on by one interval.
    history::PollPtr next_poll();
    /// Takes and saves that many, calling `before_each` with 0, 1, 2 and so on.
    void record(history::Writer& writer, int polls, const std::function<void(int)>& before_each = {});

    replication::Snapshot snapshot;

private:
    std::vector<std::shared_ptr<replication::ServerStatus>> statuses_;
    std::vector<std::shared_ptr<replication::ServerSettings>> settings_;
    history::PollMaker poll_maker_;
};

/// Runs SQL as a DBA would with sqlite3, and returns the rows as it prints them.
std::string ask(const std::filesystem::path& file, const std::string& sql);
/// Removes the polls before `time`, as retention does.
void expire_samples(const std::filesystem::path& file, WallTime time);

} // namespace relaylens::test
