#include "tests/window/views/fleet.h"

#include "tests/support/words/worded.h"

#include <fmt/format.h>

namespace relaylens::test {

using namespace replication;

void Fleet::Member::lag_by(Duration lag) {
    auto& channel = server.channels.front();
    channel.lag = channel.hop_lag = {lag, lag, lag};
    server.health = channel.health = lag < LagThresholds().warning ? Health::InSync : Health::Lagging;
}

Fleet::Member& Fleet::add(const std::string& name, std::initializer_list<const Member*> sources) {
    const auto number = static_cast<std::uint32_t>(members.size() + 1);
    auto& member = members.emplace_back();
    member.server = {.key = ServerKey{number},
                     .identity = name,
                     .name = name,
                     .address = name + ":3306",
                     .contact = Contact::Connected,
                     .health = Health::Source,
                     .last_answer = time_,
                     .transactions_per_second = 412,
                     .uuid = gtid::Uuid::parse(fmt::format("{:08x}-1111-2222-3333-444444444444", number))};
    member.status.settings = std::make_shared<ServerSettings>(ServerSettings{.version = "8.4.2",
                                                                             .log_bin = true,
                                                                             .binlog_format = "ROW",
                                                                             .binlog_row_image = "FULL",
                                                                             .gtid_mode = "ON"});
    for (const auto* source : sources)
        link(member, *source);
    return member;
}

Fleet::Member& Fleet::add_seen(const std::string& host, const Member& source, Contact contact) {
    auto& member = add(host);
    member.server = {.key = member.server.key,
                     .name = host + ":3306",
                     .address = host + ":3306",
                     .host = host,
                     .port = 3306,
                     .contact = contact,
                     .seen_by = source.server.key,
                     .channels = {{.source = source.server.key}}};
    return member;
}

void Fleet::link(Member& replica, const Member& source) {
    const Lag none{Duration(), Duration(), Duration()};
    replica.server.health = Health::InSync;
    replica.status.read_only = true;
    replica.server.channels.push_back({.status = {.receiver = ThreadState::Running,
                                                  .applier = ThreadState::Running,
                                                  .seconds_behind_source = 0},
                                       .source = source.server.key,
                                       .health = Health::InSync,
                                       .lag = none,
                                       .hop_lag = none,
                                       .receive_lag = none});
}

Finding& Fleet::add_finding(const Member& member, const std::string& code, Severity severity) {
    return findings.emplace_back(Finding{.code = code_named(code),
                                         .severity = severity,
                                         .server = member.server.key,
                                         .details = test::worded(member.server.name + " has " + code),
                                         .since = time_});
}

std::shared_ptr<const Snapshot> Fleet::snapshot() {
    time_ += std::chrono::seconds(1);
    Snapshot snapshot{.time = time_, .findings = {findings.begin(), findings.end()}};
    for (const auto& member : members) {
        auto& server = snapshot.servers.emplace_back(member.server);
        if (server.last_answer)
            server.status = std::make_shared<ServerStatus>(member.status);
    }
    return std::make_shared<Snapshot>(std::move(snapshot));
}

} // namespace relaylens::test
