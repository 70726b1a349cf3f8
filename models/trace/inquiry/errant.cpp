#include "models/base/text.h"
#include "models/replication/repair_sql.h"
#include "models/report/sql/script.h"
#include "models/trace/inquiry/cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace relaylens::trace {
namespace {

using replication::Server;

constexpr std::size_t most_errant = 100;
constexpr std::uint64_t most_rows_undone = 10'000;

/// Writes the undo script on the side, and gives up on it without ending the reading.
class Undo : public capture::ChangeWriter {
public:
    Undo(capture::ServerSchema& schema, std::stop_token stop)
        : script_(report::make_sql_script(
              {.undo = true,
               .server = schema.server(),
               .stop = std::move(stop),
               .print = [this](std::string_view text) { sql += text; },
               .caution = [](std::string_view) { /* The script's own comments have them. */ }})) {}

    void begin(TextBuffer& out, const binlog::Transaction& transaction) override {
        attempt([&] { script_->begin(out, transaction); });
    }
    void row(TextBuffer& out, const binlog::Transaction& transaction, const binlog::RowsEvent& event,
             const binlog::Row& changed) override {
        if (++rows_ == most_rows_undone)
            refusal = "They are too many to show here. Use relaylens events --format undo-sql.";
        attempt([&] { script_->row(out, transaction, event, changed); });
    }
    void statement(TextBuffer& out, const binlog::Transaction& transaction,
                   const binlog::Statement& logged) override {
        attempt([&] { script_->statement(out, transaction, logged); });
    }
    void end(TextBuffer& out, const binlog::Transaction& transaction, binlog::Outcome outcome) override {
        attempt([&] { script_->end(out, transaction, outcome); });
    }
    void print() {
        attempt([&] { script_->print(); });
    }

    std::string sql;
    std::string refusal;

private:
    void attempt(auto work) {
        try {
            if (refusal.empty())
                work();
        } catch (const Error& failure) {
            refusal = failure.what();
            if (refusal.contains(" --"))
                refusal += " Such options belong to relaylens events --format undo-sql.";
        }
    }

    std::unique_ptr<report::SqlScript> script_;
    std::uint64_t rows_ = 0;
};

bool reads_from(const Server& replica, const Server& source) {
    return std::ranges::contains(replica.channels, source.key, &replication::Channel::source);
}

bool has_replicas(const Server& server, const replication::Snapshot& snapshot) {
    return std::ranges::any_of(snapshot.servers,
                               [&](const Server& other) { return reads_from(other, server); });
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
    return {
        leave,
        {.title = "Reset its binlog",
         .consequence = "MariaDB has no empty transactions. This deletes all of the replica's own "
                        "binlogs, which backups may need, and does not reconcile the data.",
         .run_on = server.key,
         .sql = replication::while_paused_sql(*server.status, replication::Paused::Appliers, "RESET MASTER;"),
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

void offer_undo(const Inquiry& inquiry, Undo& undo, bool all_read, Answer& answer) {
    const Server& server = *inquiry.server();
    if (!all_read)
        undo.refusal = "Not all of them could be read, and undoing a part may do harm.";
    undo.print();
    Repair repair{.title = server.errant.empty() ? "Undo the last of them" : "Undo the changes",
                  .consequence = undo.refusal};
    if (undo.refusal.empty()) {
        repair.consequence = fmt::format(
            "This puts the rows back as they were, over any later change to them. It is not logged{}.",
            has_replicas(server, *inquiry.moment) ? ", so run it on the replicas of this server too" : "");
        repair.run_on = server.key;
        repair.sql = replication::unlogged_sql(*server.status, undo.sql);
    }
    // Resetting a binlog, which comes last, destroys what the undo is made from.
    answer.repairs.insert(answer.repairs.begin() + 1, repair);
}

} // namespace

std::vector<Excerpt> fetch_errant(Fetcher& fetcher, const Server& server, capture::ChangeWriter* also) {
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
    return fetcher.some(kept, server.status->executed, most_errant, also);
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
    Undo undo(fetcher.schema(), stop);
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
        offer_undo(inquiry, undo, all_read && std::ranges::all_of(transactions, &Excerpt::whole), answer);
}

} // namespace relaylens::trace
