#include "app/cli/commands.h"
#include "app/cli/monitor_arguments.h"
#include "app/cli/standard_output.h"
#include "models/base/text.h"
#include "models/report/json.h"
#include "models/report/status/terminal_text.h"
#include "models/report/words/words.h"
#include "models/topology/graph.h"
#include "models/trace/why/answer.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::cli {
namespace {

using report::indented;
using trace::Question;

/// Those of the findings come first, as the worst.
std::vector<Question> open_questions(const replication::Snapshot& snapshot) {
    std::vector<Question> questions;
    const auto add = [&](const std::optional<Question>& question) {
        if (question && !std::ranges::contains(questions, *question))
            questions.push_back(*question);
    };
    for (const auto& finding : snapshot.findings) {
        if (!finding.muted)
            add(trace::question_about(finding));
    }
    for (const auto& server : snapshot.servers) {
        if (!server.alias_of)
            add(trace::question_about(server));
    }
    return questions;
}

/// The changes that fail, or else the first few.
std::string excerpt_text(const trace::Excerpt& excerpt, const std::string& caption) {
    constexpr std::size_t max_changes = 10;
    std::string text = indented(fmt::format("{}: {} at {}, with {}", caption, excerpt.place(),
                                            format_time(excerpt.head.time, Zone::Local),
                                            trace::describe_changes({&excerpt, 1})));
    const auto fails = [](const trace::Change& change) { return !change.trouble.empty(); };
    const bool any_fails = std::ranges::any_of(excerpt.changes, fails);
    for (std::size_t listed = 0; const trace::Change& change : excerpt.changes) {
        if (fails(change) == any_fails && listed++ < max_changes)
            text += indented(fmt::format("{} {}  {}{}", change.verb, change.table, change.subject,
                                         any_fails ? "  <- " + change.trouble : ""),
                             2);
    }
    return text;
}

std::string answer_text(const trace::Answer& answer, const trace::Inquiry& inquiry) {
    std::string text = printable(answer.question) + '\n' + indented(answer.sentence);
    for (const auto& line : answer.evidence)
        text += indented(line);
    for (const auto& excerpt : answer.transactions)
        text += excerpt_text(excerpt, answer.caption);
    if (!answer.problem.empty())
        text += indented("The transaction cannot be shown. " + answer.problem);
    for (int number = 0; const auto& repair : answer.repairs) {
        const auto place = repair.run_on ? ", on " + inquiry.name_of(*repair.run_on) : "";
        text += '\n' + indented(fmt::format("Repair {}: {}{}", ++number, report::title_of(repair), place)) +
                indented(report::consequence_of(repair)) + indented(repair.sql(), 2);
    }
    return text;
}

report::Json answer_json(const trace::Answer& answer, const trace::Inquiry& inquiry) {
    using report::Json, report::or_null;
    Json repairs = Json::array();
    for (const auto& repair : answer.repairs)
        repairs.push_back({{"title", report::title_of(repair)},
                           {"server", repair.run_on ? Json(inquiry.name_of(*repair.run_on)) : Json()},
                           {"sql", or_null(repair.sql())},
                           {"consequence", or_null(report::consequence_of(repair))},
                           {"loses_data", repair.loses_data()}});
    const Question& question = inquiry.question;
    const auto place = !answer.transactions.empty() ? answer.transactions.front().place()
                       : answer.lead                ? answer.lead->place
                                                    : "";
    return {{"server", inquiry.name_of(question.server)},
            {"channel", question.channel},
            {"kind", question.kind == Question::Kind::Stopped  ? "stopped"
                     : question.kind == Question::Kind::Errant ? "errant"
                                                               : "behind"},
            {"summary", answer.sentence},
            {"evidence", answer.evidence},
            {"transaction", or_null(place)},
            {"problem", or_null(answer.problem)},
            {"repairs", std::move(repairs)}};
}

int explain(const MonitorArguments& servers, bool as_json, const std::stop_token& stop) {
    report::Json answers = report::Json::array();
    bool complete = true;
    servers.poll_until_settled(stop, [&](const monitor::Monitor& monitor, const auto& settled) {
        report_problems(settled);
        complete = std::ranges::any_of(settled.servers, replication::is_answering);
        const auto snapshot = std::make_shared<const replication::Snapshot>(settled);
        const auto logins = [&](replication::ServerKey key) {
            return monitor.definition(key).transform([](const auto& server) { return server.connection; });
        };
        const auto questions = open_questions(settled);
        if (complete && questions.empty() && !as_json)
            print("No replica that was reached is known to be behind, stopped or errant.\n");
        for (const Question& question : questions) {
            const trace::Inquiry inquiry{question, snapshot, snapshot, logins};
            const auto answer = trace::full_answer(inquiry, stop);
            if (as_json)
                answers.push_back(answer_json(answer, inquiry));
            else
                print((&question == questions.data() ? "" : "\n") + answer_text(answer, inquiry));
            complete = complete && answer.problem.empty();
        }
    });
    if (as_json)
        print(report::json_text({{"answers", std::move(answers)}}) + '\n');
    return complete ? exit_done : exit_failed;
}

} // namespace

Command add_why(CLI::App& program) {
    auto* parser = program.add_subcommand(
        "why", "Show the transaction behind each lagging, stopped or errant replica, and its repairs");
    const MonitorArguments servers(*parser);
    const auto format = std::make_shared<std::string>("text");
    parser->add_option("--format", *format)
        ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case))
        ->capture_default_str();
    parser->footer("Name a replica together with its source, whose binlog holds the transaction.\n"
                   "Example:\n  relaylens why monitor@db1 monitor@db2 --password");
    return {parser, [=](const std::stop_token& stop) { return explain(servers, *format == "json", stop); }};
}

} // namespace relaylens::cli
