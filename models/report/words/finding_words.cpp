#include "models/base/text.h"
#include "models/findings/catalogue.h"
#include "models/report/words/words.h"
#include "models/topology/wording.h"

#include <fmt/ranges.h>

#include <ranges>

namespace relaylens::report {
namespace {

using namespace replication;

/// One function for each fact of the catalogue.
struct FindingWords {
    const std::string& name; ///< Of the server, with its channel if the finding has one.
    const Repair& repair;

    static std::vector<std::string> contact_evidence(const std::string& problem,
                                                     const std::vector<fact::CutOffReplica>& cut_off) {
        std::vector evidence{problem};
        for (const auto& replica : cut_off)
            evidence.push_back(fmt::format("{}: {}", replica.name, replica.receiver_says.text));
        return evidence;
    }

    Words operator()(const fact::ServerUnreachable& it) const {
        using enum fact::ServerUnreachable::How;
        const auto connected = it.connected_replicas;
        return {it.how == LoginRefused     ? fmt::format("We cannot log in to {}.", name)
                : it.how == CannotBePolled ? fmt::format("{} is up, but cannot be polled.", name)
                : connected > 0
                    ? fmt::format("{} does not answer, but {} {} still connected to it.", name,
                                  format_count(connected, "replica"), connected == 1 ? "is" : "are")
                    : fmt::format("{} does not answer, and no replica can tell whether it is down.", name),
                contact_evidence(it.problem, it.cut_off)};
    }

    Words operator()(const fact::SourceDown& it) const {
        const auto count = it.cut_off.size();
        return {fmt::format("{} is down: it does not answer, and {} lost it too.", name,
                            count == 1 ? "its replica has" : fmt::format("its {} replicas have", count)),
                contact_evidence(it.problem, it.cut_off)};
    }

    Words operator()(const fact::CommitsStalled& it) const {
        return {fmt::format("{} answers, but cannot write its binlog, so commits wait.", name),
                {it.waited ? fmt::format("The lock that every commit needs has been held for at least {}.",
                                         format_duration(*it.waited))
                           : "Its replication status does not answer either.",
                 "Most often the binlog's disk is full. Free some space there, without deleting binlogs by "
                 "hand. The server tries again within a minute.",
                 "A very large transaction does the same until it is written, and so can a wait for a "
                 "semi-synchronous replica."}};
    }

    Words operator()(const fact::RelayLogFull& /*it*/) const {
        return {fmt::format("{} answers, but cannot write its relay log, so it receives nothing.", name),
                {"Its receiver waits for the relay log's disk. Free some space there, without deleting relay "
                 "logs by hand. The server tries again within a minute.",
                 "Until then, do not ask for its replica status: that would wait too."}};
    }

    Words operator()(const fact::MissingGrant& it) const {
        return {fmt::format("{} may not read the replication status of {}.", it.account, name),
                {"Until it may, nothing is known of this server's channels or lag."}};
    }

    Words operator()(const fact::MonitorFailed& it) const {
        return {fmt::format("Relaylens could not {}.", it.task),
                {it.error.text, "It tries again at each poll."}};
    }

    Words operator()(const fact::ReceiverStopped& /*it*/) const {
        return {fmt::format("The receiver of {} is stopped, with no error.", name)};
    }

    Words operator()(const fact::ReceiverError& it) const {
        return {it.kind == ReceiverFault::CannotConnect
                    ? fmt::format("{} cannot connect to its source at {}.", name, it.source_address)
                : it.kind == ReceiverFault::LoginRefused
                    ? fmt::format("{} refuses the login of {} as {}.", it.source, name, it.user)
                    : fmt::format("The receiver of {} failed with error {}.", name, it.fault.error),
                {describe(it.fault)}};
    }

    Words operator()(const fact::ReceiverStalled& it) const {
        return {fmt::format("{} has moved on, but nothing has reached {} for {}.", it.source, name,
                            format_duration(it.silent_for)),
                {fmt::format("It has received up to {}; the source is at {}.", it.received.text(),
                             it.source_end.text()),
                 "Its receiver still says that it is running. Check the network between the two."}};
    }

    Words operator()(const fact::ApplierStopped& /*it*/) const {
        return {fmt::format("The applier of {} is stopped, with no error.", name)};
    }

    static std::string what_failed(const fact::ApplierError& it) {
        constexpr unsigned missing_table_error = 1146;
        const auto in_table = it.table.empty() ? "" : " in " + it.table;
        switch (it.fault.error) {
        case duplicate_key_error:
            return fmt::format("a duplicate {}{}", it.index.empty() ? "key" : "of key " + it.index, in_table);
        case missing_row_error: return "a missing row" + in_table;
        case missing_table_error:
            return it.table.empty() ? "a missing table" : "the missing table " + it.table;
        default: return fmt::format("error {}{}", it.fault.error, in_table);
        }
    }

    Words operator()(const fact::ApplierError& it) const {
        return {fmt::format("The applier of {} stopped on {}.", name, what_failed(it)),
                {describe(it.fault),
                 "Skipping the transaction would drop all of its rows, not only the one that failed."}};
    }

    Words operator()(const fact::BinlogsPurged& it) const {
        Words words{fmt::format(
            "{} needs {} that {} has purged.", name,
            it.transactions == 0 ? "binlogs" : format_count(it.transactions, "transaction"), it.source)};
        if (it.refusal)
            words.evidence.push_back(describe(*it.refusal));
        if (!it.needed_file.empty())
            words.evidence.push_back(
                fmt::format("It needs {}, and the oldest binlog is {}.", it.needed_file, it.oldest_file));
        words.evidence.emplace_back(
            "Point it at a server that still has them, or rebuild it from a fresh backup.");
        return words;
    }

    Words operator()(const fact::BinlogsExpiring& it) const {
        return {fmt::format("Binlogs that {} has not received can expire on {} {}.", name, it.source,
                            it.left > Duration() ? "in " + format_duration(it.left) : "at its next rotation"),
                {fmt::format("{} keeps binlogs for {}.", it.source, format_duration(it.retention))}};
    }

    Words operator()(const fact::ReplicaLagging& it) const {
        auto [cause, evidence] = it.diagnosis ? words_of(*it.diagnosis) : Words();
        if (it.not_received && it.not_applied)
            evidence.push_back(fmt::format("{} received but not applied, {} not received.",
                                           format_count(*it.not_applied, "transaction"),
                                           format_count(*it.not_received)));
        if (it.delay > Duration())
            evidence.push_back(fmt::format("{} of it is configured delay.", format_duration(it.delay)));
        if (!it.lag.value)
            evidence.push_back(fmt::format("This is a lower bound, because {}.", it.lag.why_unknown));
        if (!it.applier_says.text.empty())
            evidence.push_back("Its applier says: " + it.applier_says.text);
        return {fmt::format("{} is {} behind.{}{}", name, describe(it.lag), cause.empty() ? "" : " ", cause),
                std::move(evidence)};
    }

    Words operator()(const fact::ErrantTransactions& it) const {
        Words words{
            fmt::format("{} has {} that no upstream server has; the set is {} growing.", name,
                        it.count > 0 ? format_count(it.count, "transaction") : "transactions of its own",
                        it.growing ? "still" : "not"),
            {"After a failover to it, its replicas would fetch them, or fail if they are purged."}};
        if (it.in_ring)
            words.evidence.emplace_back(
                "They will not go round the ring: the next server has applied its binlog past them, and "
                "lacks them. If their changes are wanted, make those there first.");
        else if (it.writable)
            words.evidence.emplace_back("It is not read-only.");
        if (it.count == 0)
            words.evidence.emplace_back("MariaDB shows only the last of them in each domain.");
        return words;
    }

    static std::string loss_sentence(const fact::Loss& loss, const std::string& source) {
        if (loss.reused)
            return fmt::format(
                "{} has GTIDs again that it had lost, so {} may have skipped new transactions.", source,
                loss.replica);
        return fmt::format("{0} has {1} of {2} that {2} itself lacks.", loss.replica,
                           loss.count > 0 ? format_count(loss.count, "transaction") : "transactions", source);
    }

    Words operator()(const fact::SourceLostTransactions& it) const {
        if (it.losses.empty())
            return {fmt::format("{} has transactions that its source {} lacks.", name, it.source),
                    {describe(it.refusal)}};
        Words words{loss_sentence(it.losses.front(), it.source)};
        if (it.losses.front().reused)
            words.evidence = {"Unless the lost transactions themselves were put back, their data differs. "
                              "Compare it, then rebuild the replica or mute this."};
        else
            words.evidence = {
                "The source will give these GTIDs to new transactions, which the replica will skip.",
                "This follows a crash without sync_binlog = 1, a restore, or a reset of the binlog."};
        for (const auto& loss : std::span(it.losses).subspan(1))
            words.evidence.push_back(loss_sentence(loss, it.source));
        return words;
    }

    Words operator()(const fact::GtidGap& it) const {
        return {fmt::format("{} has skipped {} that {} has.", name, format_count(it.count, "transaction"),
                            it.source),
                {"It has applied later ones. Do not fill the gap with empty transactions: their rows would "
                 "stay missing."}};
    }

    Words duplicate(const fact::Namesake& it, std::string_view variable, std::string advice) const {
        if (it.other.empty())
            return {fmt::format("{} shares its {} with its source or a sibling.", name, variable),
                    {describe(it.refusal)}};
        return {fmt::format("{} and {} both have {} {}.", name, it.other, variable, it.value),
                {std::move(advice)}};
    }

    Words operator()(const fact::DuplicateServerId& it) const {
        return duplicate(it.namesake, "server_id",
                         "A replica silently drops every transaction that carries its own id.");
    }

    Words operator()(const fact::DuplicateServerUuid& it) const {
        return duplicate(it.namesake, "server_uuid",
                         "One is a copy of the other's data folder. Stop the copy, delete its auto.cnf and "
                         "start it again.");
    }

    Words operator()(const fact::MultipleWriters& it) const {
        return {fmt::format("{} takes writes as well as {}.", name, fmt::join(it.others, " and ")),
                {"Writes to the same rows can leave the servers with different data and no error."}};
    }

    Words operator()(const fact::SemisyncDegraded& it) const {
        return {name +
                    (it.fallen_back
                         ? " has fallen back to asynchronous replication."
                         : " has too few semi-synchronous replicas, so commits will wait for the timeout."),
                {fmt::format("It waits for {} and has {}.", format_count(it.wanted, "replica"), it.replicas),
                 "It recovers by itself once enough replicas have caught up."}};
    }

    Words operator()(const fact::GroupMemberOffline& it) const {
        if (it.configured_members > 0)
            return {fmt::format("The group of {} has {}, but its settings name {}.", name,
                                format_count(it.members, "member"), it.configured_members),
                    {"If one has left for good, take it out of group_replication_group_seeds."}};
        Words words{fmt::format("{} is {} in its group.", name, it.state.empty() ? "no longer" : it.state)};
        if (!it.problem.empty())
            words.evidence = {it.problem};
        return words;
    }

    Words operator()(const fact::GroupNoQuorum& it) const {
        Words words{fmt::format(
            "The group of {} has lost its quorum, with {} of {} members reachable, so writes hang.", name,
            it.reachable, it.members.size())};
        for (const auto& member : it.members)
            words.evidence.push_back(fmt::format("{} is {}.", member.address, member.state));
        words.evidence.emplace_back(
            "Bring the others back. Only once they are surely down, name the survivors "
            "in group_replication_force_members: otherwise the group splits in two.");
        return words;
    }

    Words operator()(const fact::UnmetSetting& it) const {
        Words words{it.summary, {it.why}};
        if (const auto lines = option_file_of(repair.steps); !lines.empty())
            words.evidence.push_back(
                (needs_restart(repair.steps) ? "In my.cnf, then restart:\n" : "Also in my.cnf:\n") + lines);
        return words;
    }

    Words operator()(const fact::Sentences& it) const { return stored_words(it.summary, it.evidence); }
};

} // namespace

Words words_of(const Finding& finding) {
    const FindingDetails& details = *finding.details;
    return std::visit(FindingWords{details.subject, details.repair}, details.fact);
}

std::string describe(const ThreadFault& fault) {
    return fault.error == 0 ? fault.message.text
                            : fmt::format("Error {}: {}", fault.error, fault.message.text);
}

Words stored_words(const std::string& summary, const std::vector<ServerText>& evidence) {
    return {summary, {std::from_range, evidence | std::views::transform(&ServerText::text)}};
}

} // namespace relaylens::report
