#include "tests/history/support/fleet.h"

#include "tests/support/words/worded.h"

#include <SQLiteCpp/Database.h>
#include <fmt/format.h>
#include <sqlite3.h>

namespace relaylens::test {

using namespace replication;
using namespace std::chrono_literals;

Fleet::Fleet(int replicas, WallTime start) : snapshot{.time = start, .interval = 1s} {
    for (int number = 1; number <= replicas + 1; ++number) {
        const std::string name = fmt::format("db{}", number);
        const std::string uuid = fmt::format("00000000-0000-0000-0000-{:012}", number);
        settings_.push_back(std::make_shared<ServerSettings>(ServerSettings{.version = "8.4.2",
                                                                            .hostname = name,
                                                                            .port = 3306,
                                                                            .started = new_year - 10'000h,
                                                                            .log_bin = true,
                                                                            .binlog_format = "ROW",
                                                                            .gtid_mode = "ON"}));
        statuses_.push_back(std::make_shared<ServerStatus>(
            ServerStatus{.settings = settings_.back(),
                         .server_id = static_cast<std::uint32_t>(number),
                         .uuid = gtid::Uuid::parse(uuid),
                         .read_only = number > 1,
                         .executed = gtid::GtidSet::parse("00000000-0000-0000-0000-000000000001:1-100"),
                         .binlog_end = {"bin.000001", 4711}}));
        snapshot.servers.push_back({.key = static_cast<ServerKey>(number),
                                    .identity = uuid,
                                    .name = name,
                                    .address = name + ":3306",
                                    .contact = Contact::Connected,
                                    .health = number == 1 ? Health::Source : Health::InSync,
                                    .status = statuses_.back(),
                                    .transactions_per_second = 120,
                                    .takes_writes = number == 1});
        if (number > 1)
            replicate(number, 1);
    }
}

void Fleet::replicate(int replica, int source) {
    server(replica).channels = {{.status = {.source_host = server(source).name,
                                            .source_port = 3306,
                                            .receiver = ThreadState::Running,
                                            .applier = ThreadState::Running,
                                            .auto_position = true},
                                 .source = server(source).key}};
    set_lag(replica, 0s);
}

void Fleet::set_lag(int replica, std::optional<Duration> lag) {
    Channel& c = channel(replica);
    c.lag = {lag, lag, lag, lag ? "" : "its source does not answer"};
    c.health = !lag                                  ? Health::Unknown
               : *lag >= snapshot.thresholds.warning ? Health::Lagging
                                                     : Health::InSync;
}

void Fleet::set_lower_bound(int replica, Duration bound) {
    channel(replica).lag = {.at_least = bound, .why_unknown = "it was behind from the start"};
}

void Fleet::diagnose(int replica, Diagnosis diagnosis) {
    channel(replica).diagnosis = std::make_shared<const Diagnosis>(std::move(diagnosis));
}

Finding& Fleet::add_finding(int number, std::string_view code, Severity severity, std::string summary) {
    return snapshot.findings.emplace_back(Finding{.code = code_named(code),
                                                  .severity = severity,
                                                  .server = server(number).key,
                                                  .details = worded(std::move(summary)),
                                                  .since = snapshot.time});
}

history::PollPtr Fleet::next_poll() {
    auto poll = std::make_shared<const history::Poll>(poll_maker_.make(snapshot));
    snapshot.time += snapshot.interval;
    return poll;
}

void Fleet::record(history::Writer& writer, int polls, const std::function<void(int)>& before_each) {
    constexpr std::size_t batch_size = 200;
    std::vector<history::PollPtr> batch;
    for (int poll = 0; poll < polls; ++poll) {
        if (before_each)
            before_each(poll);
        batch.push_back(next_poll());
        if (batch.size() == batch_size || poll + 1 == polls)
            writer.write(std::exchange(batch, {}));
    }
}

std::string ask(const std::filesystem::path& file, const std::string& sql) {
    const SQLite::Database database(file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, 10'000);
    std::string rows;
    const auto add_row = [](void* target, int count, char** values, char**) {
        auto& text = *static_cast<std::string*>(target);
        for (int i = 0; i < count; ++i)
            text.append(i > 0 ? "|" : text.empty() ? "" : "\n").append(values[i] ? values[i] : "");
        return 0;
    };
    database.check(sqlite3_exec(database.getHandle(), sql.c_str(), add_row, &rows, nullptr));
    return rows;
}

void expire_samples(const std::filesystem::path& file, WallTime time) {
    const history::Writer migrating(file);
    for (const auto* table : {"plain_samples", "packed_samples", "polls"})
        ask(file, fmt::format("DELETE FROM {} WHERE time_ms < {}", table, history::to_millis(time)));
}

} // namespace relaylens::test
