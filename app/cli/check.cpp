#include "app/cli/commands.h"
#include "app/cli/monitor_arguments.h"
#include "app/cli/standard_output.h"
#include "models/report/status/status_report.h"

namespace relaylens::cli {
namespace {

using replication::CheckResult;

constexpr int nagios_status(CheckResult result) {
    switch (result) {
    case CheckResult::Pass: return 0;
    case CheckResult::Warn: return 1;
    case CheckResult::Fail: return 2;
    default: return 3;
    }
}

} // namespace

Command add_check(CLI::App& program) {
    auto* parser =
        program.add_subcommand("check", "Check replication once, and exit as a Nagios plugin does");
    const MonitorArguments servers(*parser);
    const auto format = std::make_shared<std::string>("table");
    parser->add_option("--for", "What to check")
        ->check(CLI::IsMember({"health"}, CLI::ignore_case))
        ->default_str("health");
    parser->add_option("--format", *format)
        ->transform(CLI::IsMember({"table", "json"}, CLI::ignore_case))
        ->capture_default_str();
    parser->footer("Exit status: 0 fine, 1 warning, 2 critical, 3 unknown or wrong usage.\n"
                   "A replica's lag is known only if its source is checked with it.");
    const auto run = [=](const std::stop_token& stop) {
        const auto checks = replication::health_checks(*servers.poll_until_settled(stop));
        print(*format == "json" ? report::checks_json(checks)
                                : report::checks_table(checks, output_takes_colour()));
        return nagios_status(verdict(checks));
    };
    return {parser, run, nagios_status(CheckResult::Unknown), nagios_status(CheckResult::Unknown)};
}

} // namespace relaylens::cli
