#pragma once

#include "models/analysis/analyst.h"

#include <fmt/format.h>

#include <deque>

namespace relaylens::replication {

/// Made-up servers, named db1 and on, whose status a test edits between polls. They start healthy, with
/// db1:1-100 applied everywhere.
class World {
public:
    struct Node {
        ServerSettings settings;
        ServerStatus status;
        Contact contact = Contact::Connected;
        std::uint16_t dialled_port = 3306;
        Duration clock_skew{};
        std::shared_ptr<const ServerStatus> polled;

        ChannelStatus& channel() { return status.channels.at(0); }
    };

    /// `sources[n]` is the number of the source of server n + 1, or 0 for none.
    explicit World(const std::vector<unsigned>& sources) {
        for (unsigned number = 1; number <= sources.size(); ++number) {
            auto& node = nodes_.emplace_back();
            node.settings = {.dialect = dialect_for("8.4.2"),
                             .hostname = fmt::format("db{}", number),
                             .port = 3306,
                             .log_bin = true,
                             .gtid_mode = "ON"};
            node.status = {.server_id = number,
                           .uuid = uuid(number),
                           .executed = gtids(1, "1-100"),
                           .binlog_end = {"bin.000001", 1000}};
            if (sources[number - 1] != 0)
                add_channel(number, sources[number - 1], "");
        }
    }

    static gtid::Uuid uuid(unsigned number) {
        return gtid::Uuid::parse(fmt::format("00000000-0000-4000-8000-{:012}", number)).value();
    }
    static gtid::GtidSet gtids(unsigned number, std::string_view intervals) {
        return gtid::GtidSet::parse(fmt::format("{}:{}", uuid(number).text(), intervals));
    }

    Node& operator[](unsigned number) { return nodes_.at(number - 1); }

    void add_channel(unsigned replica, unsigned source, const std::string& name) {
        (*this)[replica].status.channels.push_back({.name = name,
                                                    .source_host = fmt::format("db{}", source),
                                                    .source_port = 3306,
                                                    .source_uuid = uuid(source),
                                                    .source_server_id = source,
                                                    .receiver = ThreadState::Running,
                                                    .applier = ThreadState::Running,
                                                    .auto_position = true,
                                                    .received = {"bin.000001", 1000},
                                                    .applied = {"bin.000001", 1000}});
    }

    void commit(unsigned server, const gtid::GtidSet& set) {
        auto& status = (*this)[server].status;
        status.executed = status.executed | set;
        status.binlog_end.offset += 100;
    }

    /// Takes `server`'s status as it is now.
    void poll(unsigned server) {
        auto& node = (*this)[server];
        auto status = node.status;
        status.settings = std::make_shared<ServerSettings>(node.settings);
        status.sent = now;
        status.server_time = clock_of(server, now);
        status.received = now += std::chrono::milliseconds(1);
        node.polled = std::make_shared<ServerStatus>(std::move(status));
    }

    WallTime clock_of(unsigned server, Instant moment) {
        return WallTime(moment.time_since_epoch() + (*this)[server].clock_skew);
    }

    Snapshot analyse() {
        std::vector<Server> servers;
        for (const auto& node : nodes_) {
            const auto& name = node.settings.hostname;
            servers.push_back({.key = ServerKey(servers.size() + 1),
                               .name = name,
                               .address = name,
                               .host = name,
                               .port = node.dialled_port,
                               .contact = node.contact,
                               .status = node.polled});
        }
        return analyst_.analyse(std::move(servers), {}, clock_of(1, now), now, mutes).snapshot;
    }

    /// Polls all that answer once a second, and returns the last snapshot.
    Snapshot run(unsigned seconds) {
        Snapshot snapshot;
        for (; seconds > 0; --seconds) {
            now += std::chrono::seconds(1);
            for (unsigned number = 1; number <= nodes_.size(); ++number) {
                if ((*this)[number].contact == Contact::Connected)
                    poll(number);
            }
            snapshot = analyse();
        }
        return snapshot;
    }

    MuteTest mutes;
    Instant now{std::chrono::days(365)};

private:
    std::deque<Node> nodes_;
    Analyst analyst_{std::chrono::seconds(1)};
};

} // namespace relaylens::replication
