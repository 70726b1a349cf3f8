#include "models/base/text.h"
#include "models/mysql/probe/poller.h"
#include "models/recovery/literal.h"
#include "models/topology/progress.h"
#include "models/trace/reach/reach.h"
#include "models/trace/why/cases.h"
#include "models/trace/why/conflicting_rows.h"
#include "models/trace/why/restore_rows.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::trace {
namespace {

using replication::ApplierFault;
using replication::Server;

ApplierFault fault_of(const Inquiry& inquiry) {
    const auto* source =
        inquiry.channel()->source ? inquiry.moment->find(*inquiry.channel()->source) : nullptr;
    auto channel = inquiry.channel()->status;
    channel.assigns_gtids =
        assigns_gtids(*inquiry.server()->status, channel, source ? source->status.get() : nullptr);
    return replication::applier_fault(channel, *inquiry.server()->status);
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

bool is_about_rows(const ApplierFault& fault) {
    return fault.code == replication::duplicate_key_error || fault.code == replication::missing_row_error;
}

/// `failed` is null until the transaction has been read.
recovery::StoppedApplier applier_of(const Inquiry& inquiry, const Excerpt* failed) {
    recovery::StoppedApplier applier{*inquiry.server()->status, inquiry.channel()->status, fault_of(inquiry)};
    if (!failed)
        return applier;
    applier.logged_id = failed->head.gtid.id;
    if (const auto* id = std::get_if<gtid::Gtid>(&failed->head.gtid.id))
        applier.fault.gtid = id->text();
    // Without performance_schema, the error of a parallel worker names only the event.
    const auto failing = std::ranges::find_if(
        failed->changes, [](const Change& change) { return change.in_failing_event && change.row; });
    if (applier.fault.table.empty() && failing != failed->changes.end())
        applier.fault.table = failing->row->table()->full_name();
    return applier;
}

/// For when the rows to put right are not known.
Repair mend_by_hand(const Inquiry& inquiry) {
    return {{step::StartReplica{inquiry.question.channel, replication::Threads::Applier}},
            inquiry.server()->status,
            aim::MendByHand(),
            inquiry.question.server};
}

Repair skip(const Inquiry& inquiry, const Excerpt* failed) {
    const recovery::StoppedApplier applier = applier_of(inquiry, failed);
    const aim::SkipTransaction skipping{failed ? describe_changes({failed, 1}) : "",
                                        applier.skips_by_position()};
    try {
        return script_repair(skipping, *inquiry.server(), applier.skipping_script());
    } catch (const recovery::Inexact& cause) {
        return {.aim = skipping, .run_on = inquiry.question.server, .refusal = cause.what()};
    }
}

std::vector<Conflict> find_conflicts(const Inquiry& inquiry, const ApplierFault& fault, Answer& answer,
                                     const std::stop_token& stop) {
    Excerpt& excerpt = answer.transactions.front();
    if (is_about_rows(fault) && !inquiry.is_past() && !is_second_hand(inquiry)) {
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

/// Marks the rows that fail, and words the answer after the first.
void show_conflicts(const Inquiry& inquiry, const ApplierFault& fault, std::span<const Conflict> conflicts,
                    Answer& answer, const std::stop_token& stop) {
    Excerpt& excerpt = answer.transactions.front();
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
    const auto words = finding ? report::words_of(*finding)
                               : report::Words{fmt::format("Its applier failed with error {}.", fault.code)};
    answer.sentence = words.summary;
    if (!fault.message.empty())
        answer.evidence = {report::describe({fault.code, {fault.message}})};
    else if (!words.evidence.empty())
        answer.evidence = {words.evidence.front()};
    answer.caption = "Failing transaction";

    // MariaDB's GTID is inferred, so there the position is better.
    const bool first_hand = !inquiry.is_past() && !is_second_hand(inquiry);
    const std::string gtid = !first_hand && finding ? finding->gtids : fault.gtid;
    const bool by_position = first_hand && !channel.status.applied.file.empty() &&
                             (gtid.empty() || (has_gtid_domains(*inquiry.server()->status) &&
                                               channel.source && inquiry.logins(*channel.source)));
    if (by_position || !gtid.empty())
        answer.lead = lead_to(by_position ? channel.status.applied.text() : gtid, inquiry);
    if (!answer.lead)
        answer.problem = "The replica's status does not say which transaction failed.";
    if (!first_hand && !inquiry.is_past())
        answer.evidence.push_back(
            fmt::format("The failing row and the repairs take a login to {}.", inquiry.server()->name));
    if (first_hand)
        answer.repairs = {mend_by_hand(inquiry), skip(inquiry, nullptr), {.aim = aim::Rebuild()}};
}

void finish_stopped(const Inquiry& inquiry, Answer& answer, const std::stop_token& stop) {
    const ApplierFault fault = fault_of(inquiry);
    const bool in_its_log = inquiry.channel()->source == answer.lead->server;
    Fetcher fetcher(inquiry.login_of(answer.lead->server), stop);
    Excerpt& excerpt = answer.transactions.emplace_back(fetcher.one(
        log::parse_place(answer.lead->place, wall_now()), in_its_log ? fault.event_end : std::nullopt));
    if (!answer.repairs.empty())
        answer.repairs[1] = skip(inquiry, &excerpt);

    const recovery::StoppedApplier applier = applier_of(inquiry, &excerpt);
    const auto conflicts = find_conflicts(inquiry, applier.fault, answer, stop);
    show_conflicts(inquiry, applier.fault, conflicts, answer, stop);
    if (answer.repairs.empty() || !is_about_rows(applier.fault))
        return;
    try {
        answer.repairs.front() = restore_rows(inquiry, applier, answer, conflicts, stop);
    } catch (const Error& cause) {
        answer.repairs.front().refusal = cause.what();
    }
}

} // namespace relaylens::trace
