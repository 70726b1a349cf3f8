#include "models/base/text.h"
#include "models/findings/errant_target.h"
#include "models/topology/graph.h"
#include "models/topology/progress.h"
#include "models/trace/why/cases.h"
#include "models/trace/why/errant_undo.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace relaylens::trace {
namespace {

using replication::Server;

constexpr std::size_t max_errant = 100;

bool reads_from(const Server& replica, const Server& source) {
    return std::ranges::contains(replica.channels, source.key, &replication::Channel::source);
}

bool has_replicas(const Server& server, const replication::Snapshot& snapshot) {
    return std::ranges::any_of(snapshot.servers,
                               [&](const Server& other) { return reads_from(other, server); });
}

std::string reset_binlog_script(const Server& server) {
    recovery::RepairScript script(*server.status);
    for (const auto& last : server.mariadb_errant)
        script.require(fmt::format("FIND_IN_SET('{}', @@gtid_binlog_state)", last.text()),
                       "it has logged more of its own since, or has been reset. Ask again");
    script.require(
        "NOT EXISTS (SELECT 1 FROM information_schema.PROCESSLIST WHERE COMMAND LIKE 'Binlog Dump%')",
        "its binlog is being read");
    script.run(while_stopped(server.status->channels, replication::Threads::Applier,
                             {step::Sql{"RESET MASTER;"}}, replication::FailedThreads::Restarted));
    return script.finish();
}

std::vector<Repair> settle_mariadb_gtids(const Inquiry& inquiry) {
    const Server& server = *inquiry.server();
    const bool is_read = has_replicas(server, *inquiry.moment) || !server.status->readers.empty();
    return {{.aim = aim::LeaveErrant()},
            is_read ? Repair{.aim = aim::Rebuild{.for_errant = true}}
                    : script_repair(aim::ResetBinlog(), server, reset_binlog_script(server))};
}

Repair settle_gtids(const Inquiry& inquiry) {
    const Server& server = *inquiry.server();
    const auto [target, place] = errant_target(server, chain_above(server.key, *inquiry.moment));
    // Only a server that has answered can be told from others by a script.
    Repair repair{replication::commit_empty_transactions(server.errant), server.status,
                  aim::EqualiseGtids{place}, target->key};
    if (target->status && !repair.steps.empty()) {
        recovery::RepairScript script(*target->status);
        script.commit_empty_transactions(server.errant);
        return script_repair(repair.aim, *target, script.finish());
    }
    return repair;
}

std::string verdict_on(std::span<const Excerpt> transactions, std::string_view subject) {
    const auto any = [&](auto test) { return std::ranges::any_of(transactions, test); };
    const auto changes = describe_changes(transactions);
    if (any([](const Excerpt& each) { return !each.rows.empty(); }))
        return fmt::format("{} changed data: {}.", subject, changes);
    if (any([](const Excerpt& each) { return each.statements + each.ddl > 0; }))
        return fmt::format("{} may have changed data, tables or accounts: {}.", subject, changes);
    if (any([](const Excerpt& each) { return each.maintenance > 0; }))
        return fmt::format("{} changed no data: only {}.", subject, changes);
    return fmt::format("{} changed no data, being empty.", subject);
}

void offer_undo(const Inquiry& inquiry, const ErrantUndo& undo, bool all_read, Answer& answer,
                const std::stop_token& stop) {
    const Server& server = *inquiry.server();
    Repair repair{.aim = aim::UndoErrant{server.errant.empty(), has_replicas(server, *inquiry.moment)}};
    try {
        if (!all_read)
            throw Error("not all of them could be read, and undoing a part may do harm");
        mysql::Connection replica(inquiry.login_of(server.key), stop);
        std::optional<mysql::Connection> source;
        const auto* above = server.channels.size() == 1 && server.channels.front().source
                                ? inquiry.moment->find(*server.channels.front().source)
                                : nullptr;
        if (above && is_answering(*above) && inquiry.logins(above->key))
            source.emplace(inquiry.login_of(above->key), stop);
        repair = script_repair(repair.aim, server,
                               undo.script(*server.status, replica, source ? &*source : nullptr));
    } catch (const Error& cause) {
        repair.refusal = cause.what();
    }
    // Resetting a binlog, which comes last, destroys what the undo is made from.
    answer.repairs.insert(answer.repairs.begin() + 1, repair);
}

} // namespace

std::vector<Excerpt> fetch_errant(Fetcher& fetcher, const Server& server, log::ChangeWriter* also) {
    std::vector<Excerpt> transactions;
    transactions.reserve(server.mariadb_errant.size());
    for (const auto& last : server.mariadb_errant)
        transactions.push_back(fetcher.one(last, {}, also));
    if (server.errant.empty())
        return transactions;
    const auto kept = server.errant - server.status->purged;
    if (kept.empty())
        throw Error(fmt::format("{} has purged the binlogs that held them, so what they changed is unknown. "
                                "Compare its data with its source's.",
                                server.name));
    return fetcher.some(kept, server.status->executed, max_errant, also);
}

void begin_errant(const Inquiry& inquiry, Answer& answer) {
    const Server& server = *inquiry.server();
    if (!has_errant(server)) {
        answer.sentence = "It has no errant transactions.";
        return;
    }
    const auto count = server.errant.count();
    answer.severity = replication::Severity::Warning;
    answer.sentence = fmt::format("It has {} that no upstream server has.",
                                  count > 0 ? format_count(count, "transaction") : "transactions");
    if (count == 0)
        answer.evidence.emplace_back("MariaDB names only the last of them in each domain. There may be "
                                     "earlier ones: in Events, filter its binlog by its own server_id.");
    if (server.errant_grows)
        answer.evidence.emplace_back("The set is still growing: find what writes there first.");
    answer.caption =
        count > 1 || server.mariadb_errant.size() > 1 ? "Errant transactions" : "Errant transaction";
    answer.lead = {server.key, count > 0 ? server.errant.text() : server.mariadb_errant.front().text()};
    if (!inquiry.is_past())
        answer.repairs = count > 0 ? std::vector{settle_gtids(inquiry)} : settle_mariadb_gtids(inquiry);
}

void finish_errant(const Inquiry& inquiry, Answer& answer, const std::stop_token& stop) {
    const Server& server = *inquiry.server();
    Fetcher fetcher(inquiry.login_of(server.key), stop);
    ErrantUndo undo;
    const auto& transactions = answer.transactions = fetch_errant(fetcher, server, &undo);
    if (transactions.empty())
        throw Error(fmt::format("The binlog of {} does not hold them.", server.name));

    const bool all_read = transactions.size() >= server.errant.count();
    const auto* subject = server.errant.empty()      ? "The last of them"
                          : !all_read                ? "Those read"
                          : transactions.size() == 1 ? "It"
                                                     : "They";
    answer.evidence.insert(answer.evidence.begin(),
                           std::exchange(answer.sentence, verdict_on(transactions, subject)));
    if (!all_read)
        answer.evidence.push_back(fmt::format("{} of them are shown; the others are later, or purged.",
                                              format_count(transactions.size())));
    for (std::size_t before = 0; const Excerpt& each : transactions) {
        if (each.place() == inquiry.question.transaction)
            answer.first_change = before;
        before += std::max(each.changes.size(), 1UZ);
    }
    if (!inquiry.is_past() && std::ranges::any_of(transactions, [](const Excerpt& each) {
            return each.change_count() > each.maintenance;
        }))
        offer_undo(inquiry, undo, all_read && std::ranges::all_of(transactions, &Excerpt::whole), answer,
                   stop);
}

} // namespace relaylens::trace
