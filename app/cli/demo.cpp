#include "app/demo/demo.h"
#include "models/platform/io/standard_streams.h"

#include "app/cli/commands.h"
#include "app/cli/standard_output.h"
#include "models/base/shell_quoting.h"
#include "models/monitor/monitor.h"
#include "models/platform/io/keyboard.h"
#include "models/report/status/status_report.h"

#include <fmt/format.h>

namespace relaylens::cli {
namespace {

using demo::Phase;

constexpr std::chrono::milliseconds redraw_period(100);

std::string connection_help(const demo::Demo& running) {
    const auto& source = running.topology().source();
    const auto relaylens = shell_word((program_folder() / "relaylens").native());
    const auto login = "--defaults-file " + shell_word(source.monitor_option_file().native());
    std::string addresses;
    for (const auto* server : running.topology().servers())
        addresses += ' ' + server->address();
    return fmt::format("The demo is ready. Try these in another terminal:\n"
                       "  {0} status{1} {2}\n"
                       "  {0} events {3} --follow {2}\n"
                       "  {4}\n",
                       relaylens, addresses, login, source.url(), running.client_command());
}

std::string state_of(const demo::IncidentDescription& incident, const demo::IncidentStatus& status) {
    if (!status.failure.empty())
        return "failed: " + printable(status.failure);
    switch (status.phase) {
    case Phase::Idle: return "";
    case Phase::Staging: return "staging…";
    case Phase::Healing: return "healing…";
    case Phase::Active: break;
    }
    return "active: " + std::string(incident.explanation);
}

std::string incident_menu(const demo::Demo& running) {
    std::string menu = "Press a number to stage an incident, again to heal it; h heals all, c shows how to "
                       "connect, q quits.\n";
    for (const auto& incident : demo::incidents) {
        const auto line = fmt::format("{}  {:<19}{}", std::to_underlying(incident.id) + 1, incident.title,
                                      state_of(incident, running.status(incident.id)));
        menu += fmt::format("  {}\n", trimmed(line));
    }
    return menu;
}

void stage_or_heal(demo::Demo& running, char key) {
    for (const auto& incident : demo::incidents) {
        const auto phase = running.status(incident.id).phase;
        const bool chosen = key == '1' + std::to_underlying(incident.id);
        if (chosen && (phase == Phase::Idle || phase == Phase::Healing))
            running.stage(incident.id);
        else if (chosen || key == 'h')
            running.heal(incident.id);
    }
}

void run_demo(const std::stop_token& stop) {
    complain("Starting four MySQL servers on 127.0.0.1…");
    demo::Demo running(stop);
    monitor::Monitor monitor;
    for (auto& server : running.servers())
        monitor.add(std::move(server));

    const bool redraws = is_terminal(StandardStream::Output);
    const auto help = connection_help(running) + '\n';
    if (!redraws)
        print(help);
    Keyboard keyboard;
    bool shows_help = true;
    std::string shown_menu;
    for (auto shown = monitor.latest(); !stop.stop_requested();) {
        const auto keys = lowercase(keyboard.read(redraw_period));
        for (const char key : keys) {
            if (key == 'q')
                return;
            // Findings need the room, once there are some.
            shows_help = key == 'c';
            stage_or_heal(running, key);
        }
        const auto menu = incident_menu(running) + '\n';
        const bool menu_changed = menu != std::exchange(shown_menu, menu);
        const auto previous = std::exchange(shown, monitor.latest());
        const auto table = [&] { return report::status_table(*shown, output_takes_colour()); };
        if (redraws && (menu_changed || shown != previous || !keys.empty()))
            print_screen((shows_help ? help : "") + menu + table());
        else if (!redraws)
            print((menu_changed ? menu : "") + (shown != previous ? table() + '\n' : ""));
    }
}

} // namespace

Command add_demo(CLI::App& program) {
    auto* parser = program.add_subcommand("demo", "Run four real servers, watch them and stage incidents");
    parser->footer("The servers listen on 127.0.0.1 only, and vanish with their data when the demo ends.");
    return {parser, [](const std::stop_token& stop) {
                run_demo(stop);
                return exit_done;
            }};
}

} // namespace relaylens::cli
