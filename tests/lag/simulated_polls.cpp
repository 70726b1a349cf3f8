#include "models/topology/progress.h"
#include "tests/lag/simulated_chain.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::test {
namespace {

using namespace replication;

constexpr std::uint64_t first_offset = 200;
constexpr std::uint64_t transaction_size = 300;
/// Of the transactions that every server had before the run.
constexpr std::int64_t history = 100;

LogPosition position_after(std::ptrdiff_t transactions) {
    return {"bin.000001", first_offset + transaction_size * static_cast<std::uint64_t>(transactions)};
}

gtid::Uuid uuid_of(std::size_t server) {
    return gtid::Uuid::parse(fmt::format("00000000-0000-4000-8000-{:012}", server + 1)).value();
}

gtid::MariadbPosition mariadb_position_after(std::ptrdiff_t transactions) {
    gtid::MariadbPosition position;
    position.advance({0, 1, static_cast<std::uint64_t>(history + transactions)});
    return position;
}

Instant last_up_to(const std::vector<Instant>& moments, Instant moment) {
    return *std::prev(std::ranges::upper_bound(moments, moment));
}

} // namespace

gtid::Gtid SimulatedChain::gtid_of(std::size_t number) const {
    const auto sequence = static_cast<std::uint64_t>(history) + 1 + number;
    return scenario_.product == Product::Mariadb
               ? as_gtid(gtid::MariadbGtid{0, 1, sequence})
               : gtid::Gtid{{uuid_of(0)}, static_cast<std::int64_t>(sequence)};
}

/// An event has the second in which its statement began at the origin. A statement event adds how long after
/// that it was logged, by the clock of the server that logged it.
WallTime SimulatedChain::event_time(std::size_t server, std::size_t number, bool with_exec_time) const {
    return std::chrono::floor<std::chrono::seconds>(
        with_exec_time ? nodes_[server].clock(nodes_[server].of(number).flushed)
                       : nodes_[0].clock(began_[number]));
}

DatedCommit SimulatedChain::stamps(std::size_t source, std::size_t number) const {
    if (scenario_.product != Product::Mysql84)
        return {gtid_of(number)};
    return {gtid_of(number), nodes_[0].clock(nodes_[0].of(number).flushed),
            nodes_[source].clock(nodes_[source].of(number).flushed)};
}

ChannelStatus SimulatedChain::replica_status(std::size_t server, Instant moment) const {
    const auto& node = nodes_[server];
    const auto& passages = node.passages;
    const auto count_past = [&](Instant Passage::* stage, Instant by) {
        return std::ranges::find_if(passages, [&](const Passage& next) { return next.*stage > by; }) -
               passages.begin();
    };
    const bool checkpoints = node.setup.workers > 0 && scenario_.product != Product::Mariadb;
    const auto received = count_past(&Passage::received, moment);
    const auto applied =
        count_past(&Passage::done, checkpoints ? last_up_to(node.checkpoints, moment) : moment);
    const auto activity = std::prev(node.activity.upper_bound(moment))->second;
    constexpr std::array activities{"Replica has read all relay log; waiting for more updates",
                                    "Waiting for dependent transaction to commit",
                                    "Waiting until SOURCE_DELAY seconds after source executed event", ""};
    ChannelStatus channel{.receiver = ThreadState::Running,
                          .applier =
                              activity == Activity::Stopped ? ThreadState::Stopped : ThreadState::Running,
                          .applier_activity = activities.at(std::to_underlying(activity)),
                          .configured_delay = node.setup.delay,
                          .auto_position = scenario_.gtids,
                          .received = position_after(received),
                          .applied = position_after(applied)};
    if (activity != Activity::Stopped)
        channel.seconds_behind_source = 0;
    if (activity != Activity::Stopped && applied < received && (checkpoints || activity != Activity::Idle)) {
        const auto head = checkpoints ? applied : std::min(applied, count_past(&Passage::read, moment) - 1);
        const auto time =
            event_time(server - 1, passages[static_cast<std::size_t>(std::max(head, {}))].number,
                       scenario_.statement_format);
        channel.seconds_behind_source = std::max<std::int64_t>(
            0, (std::chrono::floor<std::chrono::seconds>(node.clock(moment) - time) - node.clock_difference)
                   .count());
    }
    if (scenario_.gtids && scenario_.product == Product::Mariadb) {
        channel.mariadb_retrieved = mariadb_position_after(received);
    } else if (scenario_.gtids) {
        for (const auto& passage : std::span(passages.begin(), passages.begin() + received))
            channel.retrieved.add(gtid_of(passage.number));
    }
    return channel;
}

void SimulatedChain::read_worker(std::size_t server, std::size_t worker, Instant moment,
                                 bool only_last_applied, ChannelStatus& channel) const {
    const auto& node = nodes_[server];
    const auto restarted = last_up_to(node.restarts, moment);
    const Passage* last = nullptr;
    const Passage* applying = nullptr;
    for (const auto& passage : node.passages) {
        if (passage.worker == worker && passage.started >= restarted && passage.started <= moment)
            (passage.finished <= moment ? last : applying) = &passage;
    }
    Worker row;
    if (last) {
        const auto commit = stamps(server - 1, last->number);
        row.last_applied_commit = commit.immediate;
        if (scenario_.gtids)
            channel.commits.push_back(commit);
    }
    if (only_last_applied)
        return;
    if (applying) {
        const auto commit = stamps(server - 1, applying->number);
        row.original_commit = commit.original;
        row.immediate_commit = commit.immediate;
        if (scenario_.gtids) {
            row.gtid = commit.gtid.text();
            channel.commits.push_back(commit);
        }
    }
    channel.workers.push_back(std::move(row));
}

void SimulatedChain::read_progress(std::size_t server, Instant moment, ServerStatus& status) const {
    const auto& node = nodes_[server];
    status.server_time = node.clock(moment);
    if (scenario_.product == Product::Mariadb) {
        std::ptrdiff_t logged = 0;
        std::ptrdiff_t replicated = 0;
        for (const auto& passage : node.passages) {
            const auto count = static_cast<std::ptrdiff_t>(passage.number) + 1;
            logged = passage.flushed <= moment ? count : logged;
            replicated = passage.done <= moment ? count : replicated;
        }
        // A replica's own binlog has a transaction before gtid_slave_pos does.
        status.mariadb_logged = status.mariadb_state = mariadb_position_after(logged);
        if (server > 0)
            status.mariadb_replicated = mariadb_position_after(replicated);
        return;
    }
    status.uuid = uuid_of(server);
    if (!scenario_.gtids)
        return;
    const auto origin = gtid_of(0).origin;
    std::int64_t run = 1;
    for (std::size_t number = 0; number <= node.passages.size(); ++number) {
        if (number < node.passages.size() && node.of(number).committed <= moment)
            continue;
        const auto lacking = history + 1 + static_cast<std::int64_t>(number);
        if (run < lacking)
            status.executed.add(origin, {run, lacking - 1});
        run = lacking + 1;
    }
}

ServerStatus SimulatedChain::poll(std::size_t server, Instant sent) {
    auto& node = nodes_[server];
    node.polled = sent;
    ServerStatus status{
        .sent = sent, .settings = node.settings, .server_id = static_cast<unsigned>(server) + 1};
    auto now = sent;
    const auto next_moment = [&] { return now += dice_.step(scenario_.poll_stalls); };
    const auto rows = server > 0 && has_rows() ? std::max(node.setup.workers, 1U) : 0;

    if (server > 0)
        status.channels.push_back(replica_status(server, next_moment()));
    for (std::size_t worker = 0; worker < rows; ++worker)
        read_worker(server, worker, next_moment(), true, status.channels.front());
    read_progress(server, next_moment(), status);
    for (std::size_t worker = 0; worker < rows; ++worker)
        read_worker(server, worker, next_moment(), false, status.channels.front());
    if (const auto end = std::ranges::upper_bound(node.passages, next_moment(), {}, &Passage::received);
        rows > 0 && end != node.passages.begin()) {
        auto& channel = status.channels.front();
        const auto commit = stamps(server - 1, std::prev(end)->number);
        channel.last_queued_commit = commit.immediate;
        channel.last_queued_arrival = node.clock(std::prev(end)->received);
        if (scenario_.gtids)
            channel.commits.push_back(commit);
    }
    const auto flushed = [&](std::size_t number) { return node.of(number).flushed; };
    status.binlog_end = position_after(std::ranges::upper_bound(node.binlog, next_moment(), {}, flushed) -
                                       node.binlog.begin());
    status.received = next_moment();
    return status;
}

std::optional<CommitTime> SimulatedChain::look_up(std::size_t source, const CommitTimeLookup& request) const {
    const auto& binlog = nodes_[source].binlog;
    const auto applied = applied_transactions(*request.replica);
    const auto first =
        request.position
            ? binlog.begin() +
                  static_cast<std::ptrdiff_t>((request.position->offset - first_offset) / transaction_size)
            : std::ranges::find_if(binlog,
                                   [&](std::size_t number) { return !applied.contains(gtid_of(number)); });
    if (first == binlog.end())
        return std::nullopt;
    const auto time_of = [&](std::size_t number) {
        return event_time(source, number, scenario_.statement_format && source == 0);
    };
    CommitTime found{stamps(source, *first), time_of(*first)};
    if (request.position)
        found.commit.gtid = as_gtid(*request.position);
    else if (*first > 0)
        found.header_time = std::max(found.header_time, time_of(*first - 1));
    return found;
}

} // namespace relaylens::test
