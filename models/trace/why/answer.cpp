#include "models/trace/why/answer.h"

#include "models/base/error.h"
#include "models/findings/diagnosis.h"
#include "models/topology/progress.h"
#include "models/topology/wording.h"
#include "models/trace/why/cases.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::trace {
using Kind = Question::Kind;

namespace {

/// Of the first table that lacks them, unless that is said already.
void explain_missing_names(Answer& answer) {
    for (const Excerpt& transaction : answer.transactions) {
        for (const Change& change : transaction.changes) {
            if (!change.row || change.row->table()->names != binlog::NameOrigin::None)
                continue;
            const std::string& reason = change.row->table()->definition_problem;
            if (std::ranges::none_of(answer.evidence,
                                     [&](const auto& line) { return line.contains(reason); }))
                answer.evidence.push_back(fmt::format("No column names for {}: {}.", change.table, reason));
            return;
        }
    }
}

} // namespace

std::string wording_of(const Question& question, const Inquiry& inquiry) {
    const auto* server = inquiry.moment->find(question.server);
    const auto* channel = server ? channel_named(*server, question.channel) : nullptr;
    const auto name =
        channel ? replication::channel_name(*server, *channel) : inquiry.name_of(question.server);
    switch (question.kind) {
    case Kind::Behind: return fmt::format("Why {} {} behind?", inquiry.is_past() ? "was" : "is", name);
    case Kind::Stopped: return fmt::format("Why did {} stop?", name);
    case Kind::Errant: return fmt::format("What is errant on {}?", name);
    case Kind::Workers: return fmt::format("Would more workers help {}?", name);
    }
    std::unreachable();
}

const replication::Channel* Inquiry::channel() const {
    return server() ? channel_named(*server(), question.channel) : nullptr;
}

std::string Inquiry::name_of(replication::ServerKey server) const {
    const auto* found = moment->find(server) ? moment->find(server) : live->find(server);
    return found ? found->name : "that server";
}

mysql::ConnectionOptions Inquiry::login_of(replication::ServerKey server) const {
    if (auto login = logins(server))
        return std::move(*login);
    throw Error(fmt::format("It is in the binlog of {}, which is not connected. Connect it, and ask again.",
                            name_of(server)));
}

std::optional<TransactionLink> lead_to(const std::string& place, const Inquiry& inquiry) {
    const auto source = inquiry.channel()->source;
    if (!source)
        return std::nullopt;
    return link_of(place, *source, *inquiry.live).value_or(TransactionLink{*source, place});
}

bool outdates(const Inquiry& now, const Inquiry& answered) {
    if (now.is_past() || answered.is_past())
        return now.is_past() != answered.is_past() || now.moment->time != answered.moment->time;
    if (!now.server() || !answered.server())
        return now.server() != answered.server();
    if (now.question.kind == Kind::Errant)
        return has_errant(*now.server()) != has_errant(*answered.server());
    if (!now.channel() || !answered.channel())
        return now.channel() != answered.channel();
    const auto &is = *now.channel(), &was = *answered.channel();
    if (now.question.kind == Kind::Stopped)
        return is.status.applier_error.message != was.status.applier_error.message;
    if (now.question.kind == Kind::Workers)
        return false;
    if (is.status.receiver != was.status.receiver || is.status.applier != was.status.applier ||
        is.status.receiver_error.code != was.status.receiver_error.code)
        return true;
    if (!is.diagnosis || !was.diagnosis)
        return is.diagnosis || (was.diagnosis && !was.diagnosis->repair.steps.empty());
    return is.diagnosis->repair.sql() != was.diagnosis->repair.sql() ||
           (is.diagnosis->cause && is.diagnosis->cause != was.diagnosis->cause);
}

Answer first_answer(const Inquiry& inquiry) {
    Answer answer{.question = wording_of(inquiry.question, inquiry)};
    const Kind kind = inquiry.question.kind;
    answer.workers_matter = kind == Kind::Workers;
    if (!inquiry.server() || !inquiry.server()->status || (kind != Kind::Errant && !inquiry.channel()))
        answer.sentence = "Nothing is known of it at this moment.";
    else if (kind == Kind::Behind)
        begin_behind(inquiry, answer);
    else if (kind == Kind::Stopped)
        begin_stopped(inquiry, answer);
    else if (kind == Kind::Errant)
        begin_errant(inquiry, answer);
    return answer;
}

Answer full_answer(const Inquiry& asked, const std::stop_token& stop) {
    Answer answer = first_answer(asked);
    try {
        const Kind kind = asked.question.kind;
        const bool has_scripts = asked.server() && asked.server()->status &&
                                 (kind == Kind::Errant || (kind == Kind::Stopped && asked.channel()));
        const Inquiry inquiry = has_scripts ? at_first_hand(asked, stop) : asked;
        if (inquiry.moment != asked.moment)
            answer = first_answer(inquiry);
        if (!answer.lead)
            return answer;
        if (inquiry.question.kind == Kind::Behind)
            finish_behind(inquiry, answer, stop);
        else if (inquiry.question.kind == Kind::Stopped)
            finish_stopped(inquiry, answer, stop);
        else
            finish_errant(inquiry, answer, stop);
    } catch (const Error& failure) {
        answer.problem = failure.what();
    }
    explain_missing_names(answer);
    return answer;
}

} // namespace relaylens::trace
