#include "models/trace/why/workers_outlook.h"

#include "models/base/text.h"
#include "models/findings/causes/logical_clock.h"
#include "models/log/server/binlog_reader.h"
#include "models/log/server/locate.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::trace {
namespace {

constexpr std::size_t max_clocked = 5000;

/// Its latest transactions by GTID; where those cannot be asked for, the beginning of its present file.
std::string recent_place(const Inquiry& inquiry, replication::ServerKey key) {
    const auto chain = chain_above(key, *inquiry.live);
    if (chain.empty() || !chain.front()->status)
        throw Error(fmt::format("{} is not connected, so its binlog cannot be read.", inquiry.name_of(key)));
    const auto& status = *chain.front()->status;
    const auto writer = std::ranges::find_if(chain, &replication::Server::takes_writes);
    const auto kept = status.executed - status.purged;
    if (const auto uuid = (writer == chain.end() ? chain.back() : *writer)->uuid;
        uuid && !kept.intervals_of({*uuid}).empty()) {
        const auto [first, last] = kept.intervals_of({*uuid}).back();
        return gtid::Gtid{{*uuid}, std::max<std::int64_t>(first, last - std::int64_t{max_clocked} + 1)}
            .text();
    }
    return replication::LogPosition{status.binlog_end.file, mysql::first_event_offset}.text();
}

/// The first transaction, and those after it that were committed by `until`.
replication::LogicalClock read_clock(log::BinlogReader& reader, WallTime until, WorkersOutlook& outlook) {
    constexpr std::uint64_t max_bytes = 32 << 20;
    replication::LogicalClock clock;
    for (const auto* next = reader.next_transaction(max_bytes); next && clock.size() < max_clocked;) {
        if (clock.size() > 0 && next->time > until)
            break;
        const binlog::GtidEvent gtid = next->gtid;
        outlook.to = next->time;
        if (clock.size() == 0)
            outlook.from = outlook.to;
        outlook.is_bound = !std::holds_alternative<gtid::MariadbGtid>(gtid.id);
        const auto before = reader.bytes_read();
        next = reader.next_transaction(max_bytes);
        const auto size = std::max(gtid.transaction_size, reader.bytes_read() - before);
        if (outlook.is_bound)
            clock.add(gtid.last_committed, gtid.sequence_number, size);
        else
            clock.add_by_commit_id(gtid.commit_id, size);
    }
    return clock;
}

std::string state_of_workers(const replication::Channel& channel, unsigned workers) {
    const auto& known = channel.status.workers;
    if (known.empty())
        return format_count(workers, "worker");
    const auto count = [&](auto test) {
        return static_cast<std::size_t>(std::ranges::count_if(known, test));
    };
    const auto failed = count([](const auto& worker) { return worker.error.code != 0; });
    const auto busy = count([](const auto& worker) {
        return worker.error.code == 0 && (!worker.gtid.empty() || worker.immediate_commit);
    });
    return fmt::format("{}: {} busy, {} idle{}", format_count(known.size(), "worker"), busy,
                       known.size() - busy - failed, failed > 0 ? fmt::format(", {} failed", failed) : "");
}

std::string verdict_on_workers(const replication::LogicalClock& clock, const WorkersOutlook& outlook) {
    constexpr double worthwhile = 1.15;
    const double present = clock.speed_up(outlook.workers);
    const double best = outlook.speed_ups.back();
    if (best < present * worthwhile)
        return outlook.is_bound
                   ? fmt::format("No. Little of this can run side by side: more than {} would gain "
                                 "{:.0f} % at most.",
                                 format_count(outlook.workers, "worker"),
                                 std::max(best / present - 1, 0.0) * 100)
                   : "Not in conservative mode: the source committed too few transactions together.";
    // The fewest that get nine tenths of the way.
    const auto enough = std::ranges::lower_bound(outlook.speed_ups, present + (best - present) * 0.9);
    return fmt::format("Perhaps. {} workers could apply {} {:.1f} times as fast as its {}.",
                       enough - outlook.speed_ups.begin() + 1, outlook.is_bound ? "at most" : "about",
                       *enough / present, outlook.workers);
}

} // namespace

std::string backlog_start(const Inquiry& inquiry, const Answer& answer) {
    const auto* channel = inquiry.channel();
    if (!channel || answer.transactions.empty())
        return {};
    const auto& first = answer.transactions.front();
    return answer.lead->server == channel->source
               ? replication::LogPosition{first.head.file, first.head.position}.text()
               : binlog::id_text(first.head.gtid.id);
}

WorkersOutlook workers_outlook(const Inquiry& inquiry, const std::string& start,
                               const std::stop_token& stop) {
    const auto* channel = inquiry.channel();
    if (!channel || !channel->source || !inquiry.server()->status)
        throw Error("Its source is not known at this moment.");
    const auto place =
        log::parse_place(start.empty() ? recent_place(inquiry, *channel->source) : start, wall_now());
    const auto login = mysql::with_dump_timeout(inquiry.login_of(*channel->source));
    const auto position = log::locate(login, place, stop);
    log::BinlogReader reader(login, {position}, stop);

    WorkersOutlook outlook{.workers = std::max(inquiry.server()->status->settings->applier_workers, 1U)};
    // What was written after a past moment was no part of its backlog.
    const bool past_backlog = inquiry.is_past() && !start.empty();
    const auto clock = read_clock(reader, past_backlog ? inquiry.moment->time : WallTime::max(), outlook);
    const auto source = inquiry.name_of(*channel->source);
    if (clock.size() == 0)
        throw Error(fmt::format("{} has logged nothing from {} on.", source, position.text()));
    for (unsigned workers = 1; workers <= WorkersOutlook::max_workers; ++workers)
        outlook.speed_ups.push_back(clock.speed_up(workers));
    outlook.sentence = verdict_on_workers(clock, outlook);
    outlook.workers_state = state_of_workers(*channel, outlook.workers);
    outlook.basis = fmt::format(
        outlook.is_bound
            ? fmt::runtime(
                  "An upper bound from the logical clock of {} of {}, each weighed by its size. Locks, "
                  "disks and commit order are not counted.")
            : fmt::runtime("From the group commits among {} of {}. That bounds slave_parallel_mode = "
                           "conservative only: optimistic mode can do better."),
        format_count(clock.size(), "transaction"), source);
    return outlook;
}

} // namespace relaylens::trace
