#include "models/base/text.h"
#include "models/dialect/repair/repair_sql.h"
#include "models/topology/graph.h"
#include "models/topology/progress.h"
#include "models/trace/inquiry/cases.h"
#include "models/trace/inquiry/errant_undo.h"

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
    RepairScript script(*server.status);
    for (const auto& last : server.mariadb_errant)
        script.require(fmt::format("FIND_IN_SET('{}', @@gtid_binlog_state)", last.text()),
                       "it has logged more of its own since, or has been reset. Ask again");
    script.require(
        "NOT EXISTS (SELECT 1 FROM information_schema.PROCESSLIST WHERE COMMAND LIKE 'Binlog Dump%')",
        "its binlog is being read");
    script.run(replication::while_paused_sql(*server.status, replication::Paused::Appliers, "RESET MASTER;"));
    return script.finish();
}

std::vector<Repair> settle_mariadb_gtids(const Inquiry& inquiry) {
    const Server& server = *inquiry.server();
    const Repair leave{
        .title = "Leave them in its binlog",
        .consequence =
            "With MASTER_USE_GTID = slave_pos and gtid_strict_mode off, it goes on replicating. Do "
            "not promote it, as its new replicas could be sent them."};
    if (has_replicas(server, *inquiry.moment) || !server.status->readers.empty())
        return {leave,
                {.title = "Rebuild the replica",
                 .consequence = "MariaDB has no empty transactions, and other servers read this binlog, "
                                "so it cannot be reset."}};
    return {leave,
            {.title = "Reset its binlog",
             .consequence = "MariaDB has no empty transactions. This deletes all of the replica's own "
                            "binlogs, which backups may need, and does not reconcile the data.",
             .run_on = server.key,
             .sql = reset_binlog_script(server),
             .loses_data = true}};
}

Repair settle_gtids(const Inquiry& inquiry) {
    const Server& server = *inquiry.server();
    const auto chain = chain_above(server.key, *inquiry.moment);
    const auto top = std::ranges::find_if(chain, [](const Server* above) {
        return above->channels.empty() || (above->group && above->status && !above->status->read_only);
    });
    // A ring has no top. The server would skip, and so not pass on, what came to it from any but the next.
    const auto next =
        std::ranges::find_if(chain, [&](const Server* above) { return reads_from(*above, server); });
    const bool in_ring = top == chain.end();
    Repair repair{.title = !in_ring ? "Commit empty transactions on the topmost source"
                           : next != chain.end()
                               ? "Commit empty transactions on the next server of the ring"
                               : "Commit empty transactions on a server of the ring above it",
                  .consequence = "This makes the GTID sets equal, so that a failover is safe. It does not "
                                 "reconcile the data.",
                  .run_on = !in_ring              ? (*top)->key
                            : next != chain.end() ? (*next)->key
                                                  : chain.back()->key,
                  .sql = replication::empty_transactions_sql(server.errant)};
    if (const auto& status = inquiry.moment->find(*repair.run_on)->status; status && !repair.sql.empty()) {
        RepairScript script(*status);
        script.commit_empty_transactions(server.errant);
        repair.sql = script.finish();
    }
    if (in_ring)
        repair.consequence +=
            " The ring has skipped them, so if their changes are wanted, make those there first.";
    if (repair.sql.empty())
        repair.consequence += " They are too many to list: rebuild the replica, or script them.";
    return repair;
}

std::string verdict_on(std::span<const Excerpt> transactions, std::string_view subject) {
    const auto any = [&](auto test) { return std::ranges::any_of(transactions, test); };
    const auto changes = describe_changes(transactions);
    if (any([](const Excerpt& each) { return !each.rows.empty(); }))
        return fmt::format("{} changed data: {}.", subject, changes);
    if (any([](const Excerpt& each) { return each.statements + each.ddl > 0; }))
        return fmt::format("{} may have changed data, tables or accounts: {}.", subject, changes);
    if (any([](const Excerpt& each) { return each.upkeep > 0; }))
        return fmt::format("{} changed no data: only {}.", subject, changes);
    return fmt::format("{} changed no data, being empty.", subject);
}

void offer_undo(const Inquiry& inquiry, const ErrantUndo& undo, bool all_read, Answer& answer,
                const std::stop_token& stop) {
    const Server& server = *inquiry.server();
    Repair repair{.title = server.errant.empty() ? "Undo the last of them" : "Undo the changes"};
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
        repair.sql = undo.script(*server.status, replica, source ? &*source : nullptr);
        repair.run_on = server.key;
        repair.consequence = fmt::format(
            "This puts the rows back as they were, and changes nothing if one has changed since. It is not "
            "logged{}.",
            has_replicas(server, *inquiry.moment) ? ", so the replicas of this server keep the changes" : "");
    } catch (const Error& cause) {
        repair.refuse(cause);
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
            return each.change_count() > each.upkeep;
        }))
        offer_undo(inquiry, undo, all_read && std::ranges::all_of(transactions, &Excerpt::whole), answer,
                   stop);
}

} // namespace relaylens::trace
