#include "models/findings/causes/poll_causes.h"
#include "models/findings/diagnosis.h"
#include "models/monitor/past_spike.h"
#include "models/trace/why/cases.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::trace {
namespace {

using namespace std::chrono_literals;
using replication::Cause;
using replication::Health;

void say(report::Words words, Answer& answer) {
    answer.sentence = std::move(words.summary);
    answer.evidence = std::move(words.evidence);
}

void adopt(const replication::Diagnosis& diagnosis, const Inquiry& inquiry, Answer& answer) {
    say(report::words_of(diagnosis), answer);
    answer.workers_matter = !std::ranges::contains(
        std::array{Cause::LockWait, Cause::Network, Cause::Upstream, Cause::Stopped}, diagnosis.cause);
    // What would have helped then may harm now: the connection to KILL is another one.
    if (!diagnosis.repair.steps.empty() && !inquiry.is_past())
        answer.repairs.emplace_back(diagnosis.repair).run_on = inquiry.question.server;
    if (diagnosis.transaction.empty())
        return;
    answer.lead = lead_to(diagnosis.transaction, inquiry);
    if (diagnosis.cause == Cause::LargeTransaction || diagnosis.cause == Cause::Ddl ||
        diagnosis.cause == Cause::NoPrimaryKey)
        answer.caption = "The transaction behind it";
}

/// Lag counts from the oldest transaction that is missing, and one that was skipped never comes.
void blame_gap(const Inquiry& inquiry, Answer& answer) {
    const auto& diagnosis = inquiry.channel()->diagnosis;
    const auto gap = std::ranges::find_if(inquiry.moment->findings, [&](const replication::Finding& finding) {
        return finding.code == replication::fact::GtidGap::code &&
               finding.server == inquiry.question.server && finding.channel == inquiry.question.channel;
    });
    if (gap == inquiry.moment->findings.end() || (diagnosis && diagnosis->cause))
        return;
    say(report::words_of(*gap), answer);
    answer.caption = "The oldest that it lacks";
    answer.workers_matter = false;
}

/// The oldest transaction that the replica lacked.
void follow_lag(const Inquiry& inquiry, Answer& answer) {
    const auto& channel = *inquiry.channel();
    if (!channel.oldest_missing.empty()) {
        answer.lead = lead_to(channel.oldest_missing, inquiry);
    } else if (!inquiry.is_past() && !channel.status.applied.file.empty() && channel.bytes_behind > 0U) {
        answer.lead = lead_to(channel.status.applied.text(), inquiry);
    } else if (channel.lag.value && channel.source) {
        const auto chain = chain_above(*channel.source, *inquiry.moment);
        const auto origin = std::ranges::find_if(
            chain.rbegin(), chain.rend(), [](const auto* server) { return server->status != nullptr; });
        // Stored lag is rounded, and a time leads to the first transaction from then on.
        answer.lead = {origin == chain.rend() ? *channel.source : (*origin)->key,
                       format_iso(inquiry.moment->time - *channel.lag.value - 5ms)};
        answer.evidence.emplace_back("The transaction is found by its commit time, so it may be a neighbour "
                                     "of the one that the replica waited for.");
    }
}

/// For a moment at which nothing looked into the lag. An undecided result leaves the sentence as it is.
void diagnose_afterwards(const Inquiry& inquiry, Answer& answer, const std::stop_token& stop) {
    const auto& channel = *inquiry.channel();
    const auto source = inquiry.logins(*channel.source), replica = inquiry.logins(inquiry.question.server);
    if (!source || !replica || channel.lag.value <= channel.path_delay)
        return;
    const WallTime time = inquiry.moment->time;
    const Duration lag = *channel.lag.value - channel.path_delay;
    const auto diagnosis = monitor::diagnose_past(*source, *replica, {time - lag, time, time, lag}, stop);
    if (diagnosis.cause)
        adopt(diagnosis, inquiry, answer);
    else
        answer.evidence.insert(answer.evidence.begin(),
                               "The binlog shows none either. A lock on the replica or a slow network "
                               "would leave no trace there.");
}

void link_upstream(const Inquiry& inquiry, Answer& answer) {
    const auto source = inquiry.channel()->source;
    if (!source)
        return;
    for (const auto* above : chain_above(*source, *inquiry.moment)) {
        if (const auto question = question_about(*above); question && above != inquiry.server()) {
            answer.further.emplace_back(wording_of(*question, inquiry), *question);
            return;
        }
    }
}

} // namespace

void begin_behind(const Inquiry& inquiry, Answer& answer) {
    const auto& channel = *inquiry.channel();
    if (channel.status.applier == replication::ThreadState::Error) {
        const auto stopped = question_about(*inquiry.server(), channel);
        answer.further.emplace_back(wording_of(stopped, inquiry), stopped);
    }
    link_upstream(inquiry, answer);
    const auto halt = replication::diagnose_threads(
        *inquiry.server(), channel.status, channel.source ? inquiry.name_of(*channel.source) : "its source");
    if (channel.lag.value == 0s && !channel.diagnosis) {
        answer.sentence = inquiry.is_past() ? "It was not behind at that moment." : "It has caught up.";
        if (halt)
            answer.evidence = {report::words_of(*halt).summary};
        return;
    }
    answer.severity =
        channel.health > Health::Lagging ? replication::Severity::Critical : replication::Severity::Warning;
    answer.caption = inquiry.is_past() ? "What it was waiting for" : "What it is waiting for";
    if (halt && !(channel.diagnosis && channel.diagnosis->cause)) {
        adopt(*halt, inquiry, answer);
        answer.workers_matter = false;
    } else if (channel.diagnosis) {
        adopt(*channel.diagnosis, inquiry, answer);
    } else {
        answer.sentence = inquiry.is_past() ? "No cause was recorded." : "No cause has been found yet.";
        answer.workers_matter = true;
    }
    if (!channel.diagnosis && !channel.lag.value)
        answer.evidence.push_back(fmt::format("Its lag is not known, as {}.", channel.lag.why_unknown));
    if (!halt)
        blame_gap(inquiry, answer);
    if (!answer.lead)
        follow_lag(inquiry, answer);
    if (!answer.lead)
        answer.problem = "The replica's status does not say which one that is.";
}

void finish_behind(const Inquiry& inquiry, Answer& answer, const std::stop_token& stop) {
    const auto& channel = *inquiry.channel();
    if (inquiry.is_past() && !channel.diagnosis && channel.source && answer.workers_matter)
        diagnose_afterwards(inquiry, answer, stop);
    Fetcher fetcher(inquiry.login_of(answer.lead->server), stop);
    answer.transactions.push_back(fetcher.one(log::parse_place(answer.lead->place, wall_now())));
}

} // namespace relaylens::trace
