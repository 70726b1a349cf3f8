#include "app/cli/commands.h"
#include "app/cli/monitor_arguments.h"
#include "app/cli/standard_output.h"
#include "models/base/text.h"
#include "models/findings/readiness/advice.h"
#include "models/monitor/cdc_grants.h"
#include "models/platform/io/stop_signals.h"
#include "models/report/status/checklist_report.h"
#include "models/report/status/status_report.h"
#include "models/report/status/terminal_text.h"
#include "models/report/words/health_checks.h"

namespace relaylens::cli {
namespace {

using replication::CheckResult;

struct CheckChoices {
    std::string subject = "health";
    std::optional<std::string> cdc_user;
    std::string format = "table";
};

constexpr int nagios_status(CheckResult result) {
    switch (result) {
    case CheckResult::Pass: return 0;
    case CheckResult::Warn: return 1;
    case CheckResult::Fail: return 2;
    default: return 3;
    }
}

readiness::Checklist check_cdc_account(const MonitorArguments& servers, const readiness::AccountName& account,
                                       const std::stop_token& stop) {
    monitor::Definitions definitions;
    const auto snapshot = servers.poll_until_settled(stop, [&](const auto& monitor, const auto& settled) {
        definitions =
            monitor::answering_definitions(settled, [&](auto key) { return monitor.definition(key); });
    });
    return cdc_checklist(*snapshot, monitor::read_cdc_grants(definitions, account, stop));
}

readiness::Checklist checklist_for(const std::string& subject, const replication::Snapshot& snapshot) {
    if (subject == "cdc")
        return readiness::cdc_checklist(snapshot);
    if (subject == "gtid")
        return readiness::gtid_checklist(snapshot);
    if (subject == "failover")
        return readiness::failover_checklist(snapshot);
    auto lines = readiness::advice_lines(snapshot);
    std::erase_if(lines, [](const replication::Check& line) { return line.muted; });
    return {std::move(lines)};
}

CheckResult run_check(const MonitorArguments& servers, const CheckChoices& choices,
                      const std::stop_token& stop) {
    if (choices.cdc_user && choices.subject != "cdc")
        throw UsageError("--cdc-user goes only with --for cdc");
    const bool json = choices.format == "json";
    if (choices.subject == "health") {
        const auto checks = report::health_checks(*servers.poll_until_settled(stop));
        print(json ? report::checks_json(checks) : report::checks_table(checks, output_takes_colour()));
        return verdict(checks);
    }
    const auto checklist =
        choices.cdc_user ? check_cdc_account(servers, readiness::AccountName::parse(*choices.cdc_user), stop)
                         : checklist_for(choices.subject, *servers.poll_until_settled(stop));
    print(json ? report::checklist_json(checklist)
               : report::checklist_table(checklist, output_takes_colour()));
    return verdict(checklist.lines);
}

std::string unknown_text(std::string_view reason, bool json) {
    const std::array checks{
        replication::Check{.code = replication::code::check_failed, .summary = std::string(reason)}};
    return json ? report::checks_json(checks) : report::verdict_line(checks, false);
}

int end_unknown(std::string_view reason, bool json) {
    try {
        print(unknown_text(reason.substr(0, reason.find('\n')), json));
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the exit status still tells
    }
    return nagios_status(CheckResult::Unknown);
}

} // namespace

Command add_check(CLI::App& program) {
    auto* parser = program.add_subcommand(
        "check", "Check replication or readiness once, and exit as a Nagios plugin does");
    const MonitorArguments servers(*parser);
    const auto choices = std::make_shared<CheckChoices>();
    parser->add_option("--for", choices->subject, "What to check")
        ->transform(CLI::IsMember({"health", "cdc", "gtid", "failover", "advice"}, CLI::ignore_case))
        ->capture_default_str();
    parser
        ->add_option_function<std::string>(
            "--cdc-user", [choices](const std::string& typed) { choices->cdc_user = typed; },
            "With --for cdc, also check the grants of USER or USER@HOST")
        ->type_name("ACCOUNT");
    const auto* format = parser->add_option("--format", choices->format)
                             ->transform(CLI::IsMember({"table", "json"}, CLI::ignore_case))
                             ->capture_default_str();
    parser->footer("Exit status: 0 fine, 1 warning, 2 critical, 3 unknown, or nothing was checked.\n"
                   "A replica's lag is known only if its source is checked with it.\n"
                   "Examples:\n  relaylens check db1 --for cdc --cdc-user debezium\n"
                   "  relaylens check db1 db2 db3 --for failover");
    // As typed, since parsing may have failed before the value was stored.
    const auto wants_json = [format] {
        return !format->results().empty() && equals_ignoring_case(format->results().back(), "json");
    };
    return {parser,
            [=](const std::stop_token& stop) {
                exit_on_fatal_signals(
                    unknown_text("It was ended by a signal or an internal error.", wants_json()),
                    nagios_status(CheckResult::Unknown));
                return nagios_status(run_check(servers, *choices, stop));
            },
            [=](std::string_view reason) { return end_unknown(reason, wants_json()); }};
}

} // namespace relaylens::cli
