#include "models/base/text.h"
#include "models/base/text_table.h"
#include "models/base/utf8.h"
#include "models/findings/diagnosis.h"
#include "models/report/status/status_report.h"
#include "models/report/status/terminal_text.h"
#include "models/report/words/words.h"
#include "models/topology/graph.h"
#include "models/topology/wording.h"
#include "models/trace/question.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace relaylens::report {
namespace {

using namespace replication;

/// A GTID set can run to megabytes; the JSON has all of it.
constexpr std::size_t max_gtids = 300;

template <typename Number>
std::string count_or_dash(const std::optional<Number>& number) {
    return number ? format_count(static_cast<std::uint64_t>(*number)) : "-";
}

std::string_view state_of(const Server& server) {
    switch (server.contact) {
    case Contact::Connecting: return "connecting";
    case Contact::Unreachable: return "unreachable";
    case Contact::LoginRefused: return "login refused";
    case Contact::Seen: return "not connected";
    case Contact::Reader: return "binlog reader";
    default: return name_of(server.health);
    }
}

class ServerTable {
public:
    explicit ServerTable(const Snapshot& snapshot) : graph_(snapshot.servers) {
        for (const bool roots_only : {true, false}) {
            for (const auto& server : snapshot.servers) {
                if (!server.alias_of && (server.channels.empty() || (!roots_only && graph_.in_ring(server))))
                    add_with_replicas(server, 0);
            }
        }
        for (const auto& server : snapshot.servers) {
            if (server.alias_of)
                add({server.name, "", "", "", "", "", "", "", "",
                     "the same server as " + graph_.at(*server.alias_of).name},
                    Health::Unknown);
        }
    }

    std::string text(bool colour) const {
        std::string text;
        auto result = results_.begin();
        for (const auto& line : table_.lines())
            text += paint(line, *result++, colour) + '\n';
        return text;
    }

private:
    void add(const std::vector<std::string>& cells, Health health) {
        table_.add(cells);
        results_.push_back(health > Health::Lagging    ? CheckResult::Fail
                           : health == Health::Lagging ? CheckResult::Warn
                                                       : CheckResult::Pass);
    }

    void add_with_replicas(const Server& server, std::size_t depth) {
        if (!listed_.insert(&server).second)
            return;
        const auto name = std::string(2 * depth, ' ') + server.name;
        if (!is_answering(server) || server.channels.empty()) {
            const bool no_binlog = is_answering(server) && !server.status->settings->log_bin;
            add({name, is_answering(server) ? server.status->settings->version : "", "",
                 std::string(state_of(server)), "", "", "", "", "",
                 no_binlog ? "log_bin is off: set it and restart to have replicas or events" : ""},
                is_monitored(server) && !is_answering(server) ? Health::Error : server.health);
        } else {
            for (const auto& channel : server.channels)
                add_channel(name, server, channel);
        }
        for (const auto* replica : graph_.replicas_of(server))
            add_with_replicas(*replica, depth + 1);
    }

    void add_channel(const std::string& name, const Server& server, const Channel& channel) {
        const auto& status = channel.status;
        const auto link = traits_of(channel.kind);
        const auto name_of_link = link.has_replica_status ? std::string_view(status.name) : link.name;
        const auto via = name_of_link.empty() ? "" : fmt::format(" ({})", name_of_link);
        add({name, server.status->settings->version, graph_.source_of(channel)->name + via,
             std::string(name_of(channel.health)), describe(channel.lag),
             count_or_dash(status.seconds_behind_source), count_or_dash(channel.transactions_behind),
             std::string(name_of(status.receiver)), std::string(name_of(status.applier)), notes_on(channel)},
            channel.health);
    }

    static std::string notes_on(const Channel& channel) {
        std::string notes = channel.lag.why_unknown;
        const auto note = [&](const std::string& text) { notes += (notes.empty() ? "" : "; ") + text; };
        if (channel.diagnosis && channel.diagnosis->cause)
            note(fmt::format("cause: {}", name_of(*channel.diagnosis->cause)));
        if (channel.path_delay > Duration())
            note("delayed by " + format_duration(channel.path_delay));
        if (!channel.status.filters.empty())
            note("filtered");
        if (channel.catches_up_in)
            note(channel.catches_up_in == Duration::max()
                     ? "not catching up"
                     : "catches up in " + format_duration(*channel.catches_up_in));
        return notes;
    }

    static constexpr auto right = TextTable::Align::Right;

    Graph graph_;
    TextTable table_{{{"SERVER"},
                      {"VERSION"},
                      {"SOURCE"},
                      {"STATE"},
                      {"LAG", right},
                      {"SBS", right},
                      {"BEHIND", right},
                      {"RECEIVER"},
                      {"APPLIER"},
                      {"NOTES"}}};
    std::vector<CheckResult> results_{CheckResult::Pass}; ///< One for each line, the titles first.
    std::set<const Server*> listed_;
};

/// One line for each code, however many servers it is about.
std::string advice_text(const Snapshot& snapshot) {
    std::map<std::string_view, std::vector<const Finding*>> by_code;
    for (const auto& finding : snapshot.advice) {
        if (!finding.muted)
            by_code[finding.code.name].push_back(&finding);
    }
    std::string text;
    for (const auto& [code, findings] : by_code)
        text += fmt::format("advice {}: {}{}\n", code, printable(words_of(*findings.front()).summary),
                            findings.size() > 1 ? fmt::format(" And {} more.", findings.size() - 1) : "");
    return text.empty() ? text : '\n' + text + "For reasons and SQL, see relaylens check --for advice.\n";
}

std::string next_steps(const Snapshot& snapshot) {
    std::string text;
    if (std::ranges::contains(snapshot.servers, replication::Contact::Seen, &replication::Server::contact))
        text += "To see a server that is not connected, name it too, or allow it with --discover.\n";
    if (std::ranges::any_of(snapshot.findings, [](const Finding& finding) {
            return !finding.muted && trace::question_about(finding);
        }))
        text += "For the rows behind this and exact repairs, see relaylens why.\n";
    return text.empty() ? text : '\n' + text;
}

} // namespace

std::string status_table(const Snapshot& snapshot, bool colour) {
    auto text = format_time(snapshot.time, Zone::Local) + '\n' + ServerTable(snapshot).text(colour);
    for (const auto& finding : snapshot.findings) {
        if (finding.muted)
            continue;
        const auto title = fmt::format("{} {}", name_of(finding.severity), finding.code.name);
        const auto words = words_of(finding);
        text += fmt::format("\n{}: {}\n", paint(title, result_of(finding), colour), printable(words.summary));
        if (!finding.gtids.empty())
            text += indented("GTIDs: " + beginning_of(finding.gtids, max_gtids));
        if (const auto* diagnosis = diagnosis_in(finding);
            diagnosis && !names_gtid(*diagnosis) && !diagnosis->transaction.empty())
            text += indented("Transaction: " + diagnosis->transaction);
        for (const auto& evidence : words.evidence)
            text += indented(printable(evidence));
        text += indented(finding.details->repair.sql());
    }
    return text + next_steps(snapshot) + advice_text(snapshot);
}

std::string checks_table(std::span<const Check> checks, bool colour) {
    auto text = verdict_line(checks, colour);
    TextTable table({{"RESULT"}, {"CHECK"}, {"SERVER"}, {"SUMMARY"}});
    for (const auto& check : checks)
        table.add(
            {std::string(name_of(check.result)), std::string(check.code.name), check.server, check.summary});
    const auto lines = table.lines();
    text += lines.front() + '\n';
    for (std::size_t index = 0; index < checks.size(); ++index)
        text += paint(lines[index + 1], checks[index].result, colour) + '\n' +
                indented(checks[index].repair.sql());
    return text;
}

} // namespace relaylens::report
