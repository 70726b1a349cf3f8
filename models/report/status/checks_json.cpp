#include "models/base/text.h"
#include "models/report/json.h"
#include "models/report/status/checklist_report.h"
#include "models/report/status/status_report.h"
#include "models/report/status/terminal_text.h"

namespace relaylens::report {
namespace {

using replication::Check;

std::string status_of(std::span<const Check> checks) {
    return std::string(trimmed(verdict_line(checks, false)));
}

Json to_json(std::span<const Check> checks) {
    Json list = Json::array();
    for (const auto& check : checks)
        list.push_back({{"code", check.code.name},
                        {"server", check.server},
                        {"result", name_of(check.result)},
                        {"summary", check.summary},
                        {"repair_sql", or_null(check.repair.sql())},
                        {"my_cnf", or_null(option_file_of(check.repair.steps))},
                        {"needs_restart", needs_restart(check.repair.steps)},
                        {"channel", check.channel},
                        {"found", or_null(check.found)},
                        {"wanted", or_null(check.wanted)},
                        {"why", or_null(check.why)}});
    return list;
}

Json to_json(const readiness::Route& route) {
    Json steps = Json::array();
    for (const auto& step : route.steps) {
        Json actions = Json::array();
        for (const auto& action : step.actions)
            actions.push_back({{"server", action.server},
                               {"repair_sql", or_null(action.repair.sql())},
                               {"my_cnf", or_null(option_file_of(action.repair.steps))},
                               {"needs_restart", needs_restart(action.repair.steps)}});
        steps.push_back({{"title", step.title},
                         {"state", name_of(step.state)},
                         {"why", step.why},
                         {"actions", std::move(actions)}});
    }
    return {{"name", route.name}, {"topology", route.topology}, {"steps", std::move(steps)}};
}

} // namespace

std::string checks_json(std::span<const Check> checks) {
    return json_text({{"status", status_of(checks)}, {"checks", to_json(checks)}}) + '\n';
}

std::string checklist_json(const readiness::Checklist& checklist) {
    Json routes = Json::array();
    for (const auto& route : checklist.routes)
        routes.push_back(to_json(route));
    return json_text({{"status", status_of(checklist.lines)},
                      {"checks", to_json(checklist.lines)},
                      {"routes", std::move(routes)}}) +
           '\n';
}

} // namespace relaylens::report
