#include "models/base/text.h"
#include "models/report/words/words.h"
#include "models/topology/wording.h"

#include <fmt/ranges.h>

#include <array>
#include <utility>

namespace relaylens::report {
namespace {

using namespace replication;

/// "shop.orders, shop.items and shop.carts"
std::string listed(const std::vector<std::string>& names) {
    std::string text;
    for (const auto& name : names)
        text += (text.empty() ? "" : &name == &names.back() ? " and " : ", ") + name;
    return text;
}

/// "500,000 rows (12 MB) in shop.orders", "DDL on shop.orders"
std::string sketch_text(const TransactionSketch& it) {
    if (it.rows == 0)
        return (it.ddl                       ? "DDL"
                : !it.statement.text.empty() ? "a statement"
                                             : "a transaction without rows") +
               (it.tables.empty() ? "" : " on " + listed(it.tables));
    return fmt::format("{}{} ({}{}) in {}", it.rows_known ? "" : "over ", format_count(it.rows, "row"),
                       it.bytes_known ? "" : "over ", format_bytes(it.bytes), listed(it.tables));
}

Words about_transaction(std::string summary, const TransactionSketch& it) {
    Words words{std::move(summary)};
    if (!it.statement.text.empty())
        words.evidence.push_back("The statement: " + it.statement.text);
    if (it.statement_time > Duration())
        words.evidence.push_back(
            fmt::format("It ran for {} on the source.", format_duration(it.statement_time)));
    return words;
}

std::string holder_text(const LockHolder& holder) {
    if (holder.connection == no_connection)
        return "A prepared XA transaction holds it. XA RECOVER lists those.";
    auto text = fmt::format("Connection {} ({})", holder.connection, holder.account);
    if (holder.in_transaction)
        text += fmt::format(", in a transaction for {},", format_duration(*holder.in_transaction));
    const auto time = format_duration(holder.in_state);
    return holder.statement.text.empty()
               ? fmt::format("{} has been idle for {}.", text, time)
               : fmt::format("{} has been running this for {}: {}", text, time, holder.statement.text);
}

std::string rate_text(double bytes_per_second) {
    return format_bytes(static_cast<std::uint64_t>(bytes_per_second)) + "/s";
}

std::string blind_spot_text(const BlindSpot& it) {
    using enum BlindSpot::Of;
    const std::string& error = it.error.text;
    switch (it.what) {
    case Locks:
        return it.grant.empty() ? "The replica's locks cannot be read: " + error
                                : "Who holds a lock on the replica cannot be seen. " + it.grant;
    case ChannelOfWait: return "An applier waits for a lock, but the server does not say of which channel.";
    case RowLockHolders:
        return it.grant.empty() ? "To see who holds row locks, start the replica with performance_schema=ON."
                                : "Who holds a row lock cannot be seen. " + it.grant;
    case MetadataLockHolders:
        return it.grant.empty()
                   ? "To see who holds metadata locks, start the replica with performance_schema=ON and "
                     "performance_schema_instrument='wait/lock/metadata/sql/mdl=ON'."
                   : "Who holds a metadata lock cannot be seen. " + it.grant;
    case Binlog:
        return "What it applies cannot be read: " +
               (error.empty() ? "its source is not monitored, or does not answer." : error);
    case Tables: return "The replica's tables cannot be looked up: " + error;
    case Keys:
        return fmt::format("Whether {} has a primary key cannot be seen{}", it.table,
                           it.grant.empty() && error.empty() ? ", as the replica renames its schema."
                                                             : ". " + it.grant + error);
    }
    std::unreachable();
}

/// One function for each reason.
struct ReasonWords {
    const Diagnosis& diagnosis;
    std::string_view applying = diagnosis.in_hindsight ? "It was applying" : "It is applying";

    Words operator()(const reason::LargeTransaction& it) const {
        return about_transaction(fmt::format("{} one large transaction: {}.",
                                             it.being_received ? "It is receiving" : applying,
                                             sketch_text(it.transaction)),
                                 it.transaction);
    }

    Words operator()(const reason::SlowDdl& it) const {
        return about_transaction(fmt::format("{} {}, with everything else waiting behind it.", applying,
                                             sketch_text(it.transaction)),
                                 it.transaction);
    }

    Words operator()(const reason::MissingKey& it) const {
        return {
            fmt::format("{} row changes to {}, which has no primary key to find the rows by.", applying,
                        it.table),
            {fmt::format("{}{} to update or delete in {}.", it.rows_known ? "" : "Over ",
                         format_count(it.sought_rows, "row"), format_count(it.transactions, "transaction")),
             it.rows_per_search >= it.table_rows
                 ? fmt::format("Each search reads the whole table, about {}.",
                               format_count(it.table_rows, "row"))
                 : fmt::format("With its best index, each search reads about {}.",
                               format_count(it.rows_per_search, "row")),
             "Give the table a primary key on the source. That does not speed up the changes that are "
             "already logged."}};
    }

    Words operator()(const reason::Locked& it) const {
        Words words{
            fmt::format("Its applier waits for a {}{}{}", it.lock, it.table.empty() ? "" : " on ", it.table)};
        std::vector<std::uint64_t> connections;
        for (const auto& holder : it.holders) {
            words.evidence.push_back(holder_text(holder));
            if (holder.connection != no_connection)
                connections.push_back(holder.connection);
        }
        if (!connections.empty())
            words.summary += fmt::format(", held up by connection{} {}", connections.size() > 1 ? "s" : "",
                                         fmt::join(connections, ", "));
        words.summary += '.';
        if (!it.between.empty())
            words.evidence.push_back(
                fmt::format("In between, and waiting too: connection {}.", fmt::join(it.between, ", ")));
        if (it.waiting)
            words.evidence.push_back(fmt::format("It is applying {}.", sketch_text(*it.waiting)));
        return words;
    }

    Words operator()(const reason::WriteBurst& it) const {
        return {
            fmt::format("A burst of writes{}{} came faster than it could apply them.",
                        diagnosis.tables.empty() ? "" : " to ", listed(diagnosis.tables)),
            {fmt::format("{} logged {}, against {} before.", it.source, rate_text(it.bytes_per_second),
                         rate_text(it.usual_bytes_per_second)),
             fmt::format("A sample of {} changes {}.", format_count(it.sampled_transactions, "transaction"),
                         format_count(it.sampled_rows, "row"))}};
    }

    Words operator()(const reason::TooFewWorkers& it) const {
        return {fmt::format("It has {}, and the workload of {} could use more.",
                            format_count(it.workers, "applier worker"), it.source),
                {fmt::format("By the logical clock of {}, {} workers could be up to {:.1f} times as fast.",
                             format_count(it.sampled_transactions, "transaction"), it.advised, it.speed_up)}};
    }

    Words operator()(const reason::SlowTransfer& it) const {
        return {fmt::format("Transactions arrive from {} more slowly than they are written.", it.source),
                {fmt::format("For {} its applier has been waiting for its receiver, and that for the source.",
                             format_duration(it.waited))}};
    }

    Words operator()(const reason::CannotReachSource& it) const {
        Words words{fmt::format("It cannot connect to {}, which is up.", it.source)};
        if (!it.error.text.empty())
            words.evidence = {it.error.text};
        return words;
    }

    Words operator()(const reason::NothingArrives& it) const {
        return {fmt::format("Nothing arrives from {}, which is up and has more to send.", it.source),
                {fmt::format("Its receiver has stood at {} for {}.", it.received.text(),
                             format_duration(it.silent_for))}};
    }

    Words operator()(const reason::SourceBehind& it) const {
        Words words{fmt::format("Its source {} is itself behind.", it.source),
                    {fmt::format("{} is {} behind, and this hop adds {}.", it.source,
                                 replication::describe(it.source_lag), format_duration(it.own_lag))}};
        if (it.source_diagnosis)
            words.evidence.push_back(
                fmt::format("{}: {}", it.source, words_of(*it.source_diagnosis).summary));
        return words;
    }

    Words operator()(const reason::ThreadStopped& it) const {
        return {fmt::format("Its {} is stopped.", std::array{"replication", "receiver",
                                                             "applier"}[std::to_underlying(it.threads)])};
    }

    Words operator()(const reason::ThreadFailed& it) const {
        return {fmt::format("Its {} error {}.",
                            it.thread == Threads::Applier ? "applier stopped on" : "receiver failed with",
                            it.fault.error),
                {it.fault.message.text}};
    }

    Words operator()(const reason::Undecided& it) const {
        const std::string_view lead =
            !diagnosis.in_hindsight
                ? "The evidence does not say why: it is applying"
                : "The binlog does not say why: the largest transaction of that moment is";
        if (it.transaction)
            return about_transaction(fmt::format("{} {}.", lead, sketch_text(*it.transaction)),
                                     *it.transaction);
        return {
            diagnosis.in_hindsight ? "The binlog does not say why: it has no transaction from that moment."
            : diagnosis.tables.empty() ? "The evidence does not say why."
                                       : fmt::format("{} changes to {}.", lead, listed(diagnosis.tables))};
    }

    Words operator()(const reason::AwaitsTransactions& /*it*/) const {
        return {"The evidence does not say why: it waits for transactions to arrive."};
    }

    Words operator()(const reason::CatchingUp& /*it*/) const {
        return {"It is catching up, and nothing holds it back now."};
    }

    Words operator()(const reason::Connecting& it) const {
        if (it.fault.error == 0)
            return {fmt::format("Its receiver is still connecting to {}.", it.source)};
        return {fmt::format("Its receiver cannot connect to {}.", it.source), {describe(it.fault)}};
    }

    Words operator()(const reason::Unreadable& it) const {
        return {"The evidence cannot be read.", {it.error.text}};
    }

    Words operator()(const reason::Sentences& it) const { return stored_words(it.summary, it.evidence); }
};

} // namespace

Words words_of(const Diagnosis& diagnosis) {
    Words words = std::visit(ReasonWords{diagnosis}, diagnosis.reason);
    auto& evidence = words.evidence;
    if (diagnosis.earlier)
        evidence.insert(evidence.begin(),
                        "Earlier in this spell of lag: " + words_of(*diagnosis.earlier).summary);
    if (const auto& standing = diagnosis.standing)
        evidence.push_back(
            fmt::format("It has been at this transaction for at least {}, and waits for no lock{}.",
                        format_duration(standing->time),
                        standing->rows_changed > 0
                            ? fmt::format("; {} changed so far", format_count(standing->rows_changed, "row"))
                            : ""));
    if (diagnosis.in_hindsight)
        evidence.emplace_back("This is judged afterwards from the binlog, which shows neither locks on the "
                              "replica nor the network.");
    for (const auto& spot : diagnosis.blind_spots)
        evidence.push_back(blind_spot_text(spot));
    return words;
}

std::string_view title_of(Cause cause) {
    using enum Cause;
    switch (cause) {
    case LargeTransaction: return "A large transaction";
    case Ddl: return "A schema change";
    case NoPrimaryKey: return "A table without a primary key";
    case LockWait: return "A lock on the replica";
    case WriteBurst: return "A burst of writes";
    case LowParallelism: return "Too little parallelism";
    case Network: return "The network";
    case Upstream: return "Lag further upstream";
    case Stopped: return "Stopped replication";
    }
    std::unreachable();
}

} // namespace relaylens::report
