#include "models/base/text.h"
#include "models/mysql/probe/poller.h"
#include "models/replication/repair_sql.h"
#include "models/report/sql/literal.h"
#include "models/trace/inquiry/cases.h"
#include "models/trace/inquiry/conflicts.h"
#include "models/trace/reach.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::trace {
namespace {

using replication::ApplierFault;
using replication::Server;

ApplierFault fault_of(const Inquiry& inquiry) {
    return replication::applier_fault(inquiry.channel()->status, *inquiry.server()->status);
}

/// From a history, which keeps too little to find the row or to spell a repair.
bool is_second_hand(const Inquiry& inquiry) {
    return is_recorded(*inquiry.server()->status);
}

const replication::Finding* finding_of(const Inquiry& inquiry) {
    const auto& findings = inquiry.moment->findings;
    const auto found = std::ranges::find_if(
        findings, [&](const auto& finding) { return question_about(finding) == inquiry.question; });
    return found == findings.end() ? nullptr : &*found;
}

std::string start_applier_sql(const Inquiry& inquiry) {
    return replication::start_replica_sql(*inquiry.server()->status, inquiry.question.channel, "SQL_THREAD");
}

/// For when the rows to put right are not known.
Repair mend_by_hand(const Inquiry& inquiry) {
    return {.title = "Remove the cause, then start the applier",
            .consequence = "Nothing is lost. Make the change outside the binlog, or it becomes errant.",
            .run_on = inquiry.question.server,
            .sql = replication::unlogged_sql(*inquiry.server()->status, "-- Here, remove the cause.\n") +
                   start_applier_sql(inquiry)};
}

/// `failed` is null until the transaction has been read.
Repair skip(const Inquiry& inquiry, const Excerpt* failed) {
    const auto& status = *inquiry.server()->status;
    Repair repair{
        .title = "Skip the transaction",
        .consequence = fmt::format(
            "This discards {}. The replica then differs from its source, and may stop again.",
            failed ? describe_changes({failed, 1}) : "all of its changes, not only the one that failed"),
        .run_on = inquiry.question.server,
        .loses_data = true};
    if (!replication::refuses_skip_counter(status, inquiry.channel()->status)) {
        repair.sql =
            replication::skip_transaction_sql(status, inquiry.question.channel, fault_of(inquiry).gtid);
        return repair;
    }
    repair.consequence += " With several domains applied in parallel, it takes a change of gtid_slave_pos, "
                          "after which every channel fetches its backlog anew.";
    if (const auto* gtid = failed ? std::get_if<gtid::MariadbGtid>(&failed->head.gtid.id) : nullptr)
        repair.sql = replication::skip_by_position_sql(status, *gtid);
    return repair;
}

std::vector<Conflict> find_conflicts(const Inquiry& inquiry, const ApplierFault& fault, Answer& answer,
                                     const std::stop_token& stop) {
    Excerpt& excerpt = answer.transactions.front();
    const bool about_rows =
        fault.code == replication::duplicate_key_error || fault.code == replication::missing_row_error;
    if (about_rows && !inquiry.is_past() && !is_second_hand(inquiry)) {
        try {
            mysql::Connection replica(
                mysql::with_statement_timeout(inquiry.login_of(inquiry.question.server)), stop);
            if (auto conflicts = conflicts_on(replica, fault, excerpt); !conflicts.empty())
                return conflicts;
        } catch (const Error& failure) {
            answer.evidence.push_back(
                fmt::format("Its rows were not looked up on the replica, which takes SELECT on {}: {}",
                            fault.table, failure.what()));
        }
    }
    const auto named = conflict_named_by(fault, excerpt);
    return named ? std::vector{*named} : std::vector<Conflict>();
}

void offer_clearing(const Inquiry& inquiry, std::span<const Conflict> conflicts, Answer& answer) {
    const Server& replica = *inquiry.server();
    const auto in_the_way = static_cast<std::size_t>(std::ranges::count_if(conflicts, &Conflict::duplicate));
    const auto missing = conflicts.size() - in_the_way;
    try {
        answer.repairs.front() = {
            .title = missing == 0      ? fmt::format("Delete {} in the way", format_count(in_the_way, "row"))
                     : in_the_way == 0 ? fmt::format("Insert {}", format_count(missing, "missing row"))
                                       : fmt::format("Put {} right", format_count(conflicts.size(), "row")),
            .consequence = fmt::format(
                "The whole transaction is then tried again. {}The table's triggers fire, and cascades "
                "do not.",
                in_the_way > 0 ? "What the replica has in that place is lost. " : ""),
            .run_on = replica.key,
            .sql = replication::unlogged_sql(*replica.status,
                                             clearing_sql(conflicts, answer.transactions.front())) +
                   start_applier_sql(inquiry)};
    } catch (const report::Inexact& cause) {
        answer.repairs.front().consequence += fmt::format(" No exact SQL can be given: {}.", cause.what());
    }
}

void link_errant(const Inquiry& inquiry, const Conflict& conflict, Answer& answer,
                 const std::stop_token& stop) {
    const Server& replica = *inquiry.server();
    const Change& failing = answer.transactions.front().changes[conflict.change];
    try {
        Fetcher fetcher(inquiry.login_of(replica.key), stop);
        for (const Excerpt& errant : fetch_errant(fetcher, replica)) {
            const auto touch = std::ranges::find_if(errant.changes, [&](const Change& other) {
                return touches_same_key(conflict, failing, other);
            });
            if (touch == errant.changes.end())
                continue;
            answer.sentence += fmt::format(" An errant {} touched the same key.", touch->verb);
            answer.further.emplace_back("Show the errant transaction",
                                        Question{Question::Kind::Errant, replica.key, {}, errant.place()});
            return;
        }
    } catch (const Error& failure) {
        answer.evidence.push_back(fmt::format("Its errant transactions were not read: {}", failure.what()));
    }
}

} // namespace

Inquiry at_first_hand(const Inquiry& inquiry, const std::stop_token& stop) {
    const auto login = inquiry.logins(inquiry.question.server);
    if (!is_second_hand(inquiry) || inquiry.is_past() || !login)
        return inquiry;
    auto snapshot = std::make_shared<replication::Snapshot>(*inquiry.moment);
    Server& replica = *std::ranges::find(snapshot->servers, inquiry.question.server, &Server::key);
    replica.status = mysql::Poller(*login, stop).poll();
    for (auto& channel : replica.channels) {
        const auto& polled = replica.status->channels;
        if (const auto same =
                std::ranges::find(polled, channel.status.name, &replication::ChannelStatus::name);
            same != polled.end())
            channel.status = *same;
    }
    return {inquiry.question, snapshot, snapshot, inquiry.logins};
}

void begin_stopped(const Inquiry& inquiry, Answer& answer) {
    const auto& channel = *inquiry.channel();
    if (channel.status.applier != replication::ThreadState::Error) {
        answer.sentence =
            inquiry.is_past() ? "Its applier had no error at that moment." : "Its applier has no error now.";
        return;
    }
    const ApplierFault fault = fault_of(inquiry);
    const auto* finding = finding_of(inquiry);
    answer.severity = replication::Severity::Critical;
    answer.sentence =
        finding ? finding->summary : fmt::format("Its applier failed with error {}.", fault.code);
    if (!fault.message.empty())
        answer.evidence = {fmt::format("Error {}: {}", fault.code, fault.message)};
    else if (finding && !finding->evidence.empty())
        answer.evidence = {finding->evidence.front()};
    answer.caption = "Failing transaction";

    // MariaDB's GTID is inferred, so there the position is better.
    const bool first_hand = !inquiry.is_past() && !is_second_hand(inquiry);
    const std::string gtid = !first_hand && finding ? finding->gtids : fault.gtid;
    const bool by_position = first_hand && !channel.status.applied.file.empty() &&
                             (gtid.empty() || (inquiry.server()->status->settings->mariadb &&
                                               channel.source && inquiry.logins(*channel.source)));
    if (by_position || !gtid.empty())
        answer.lead = lead_to(by_position ? channel.status.applied.text() : gtid, inquiry);
    if (!answer.lead)
        answer.problem = "The replica's status does not say which transaction failed.";
    if (!first_hand && !inquiry.is_past())
        answer.evidence.push_back(
            fmt::format("The failing row and the repairs take a login to {}.", inquiry.server()->name));
    if (first_hand)
        answer.repairs = {mend_by_hand(inquiry),
                          skip(inquiry, nullptr),
                          {.title = "Rebuild the replica",
                           .consequence =
                               "If it keeps stopping, more has drifted than these rows. Restore it "
                               "from a fresh backup of its source."}};
}

void finish_stopped(const Inquiry& inquiry, Answer& answer, const std::stop_token& stop) {
    const ApplierFault fault = fault_of(inquiry);
    const bool in_its_log = inquiry.channel()->source == answer.lead->server;
    Fetcher fetcher(inquiry.login_of(answer.lead->server), stop);
    Excerpt& excerpt = answer.transactions.emplace_back(fetcher.one(
        capture::parse_place(answer.lead->place, wall_now()), in_its_log ? fault.event_end : std::nullopt));
    if (!answer.repairs.empty())
        answer.repairs[1] = skip(inquiry, &excerpt);

    const auto conflicts = find_conflicts(inquiry, fault, answer, stop);
    if (conflicts.empty()) {
        const auto failing = std::ranges::find_if(excerpt.changes, &Change::in_failing_event);
        answer.first_change = failing == excerpt.changes.end() ? 0 : failing - excerpt.changes.begin();
        for (Change& change : excerpt.changes) {
            if (change.in_failing_event || excerpt.change_count() == 1)
                change.trouble = change.row ? "in the failing event" : "failed";
        }
        return;
    }
    const std::string& name = inquiry.server()->name;
    for (const Conflict& conflict : conflicts)
        excerpt.changes[conflict.change].trouble =
            (conflict.duplicate ? "already on " : "missing on ") + name;
    const Conflict& first = conflicts.front();
    const Change& failing = excerpt.changes[answer.first_change = first.change];
    // The other columns of the replica's row are its own, so only the error can say what they share.
    const std::string key = first.duplicate && first.key.empty()
                                ? printable(fmt::format("'{}' for the key {}", fault.entry, fault.index))
                                : key_text(first, failing);
    answer.sentence = fmt::format("{} {} row in {} with {}.", name,
                                  first.duplicate ? "already has a" : "has no", failing.table, key);
    if (has_errant(*inquiry.server()))
        link_errant(inquiry, first, answer, stop);
    if (!answer.repairs.empty())
        offer_clearing(inquiry, conflicts, answer);
}

} // namespace relaylens::trace
