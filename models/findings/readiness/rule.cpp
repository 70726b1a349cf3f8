#include "models/findings/readiness/rule.h"

#include "models/topology/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace relaylens::readiness {
namespace {

Check line_of(const Rule& rule, const Subject& subject, Reading reading, CheckResult unmet) {
    auto line = line_about(subject.server, rule.code, subject.channel);
    line.result = !reading.met ? CheckResult::Unknown : *reading.met ? CheckResult::Pass : unmet;
    line.summary =
        fmt::format("{} is {} on {}", reading.setting, reading.found,
                    subject.channel ? channel_name(subject.server, *subject.channel) : subject.server.name);
    line.summary += reading.met == false ? ", and should be " + reading.wanted + '.' : ".";
    line.found = std::move(reading.found);
    line.wanted = std::move(reading.wanted);
    line.why = rule.why;
    if (line.result == CheckResult::Pass)
        return line;
    if (!reading.caveat.empty())
        line.why += ' ' + reading.caveat;
    return with_repair(std::move(line), std::move(reading.repair));
}

} // namespace

const Server* Subject::source() const {
    const auto* source = graph.source_of(*channel);
    return source && is_answering(*source) ? source : nullptr;
}

const Rule& rule_named(Code code) {
    for (const auto rules : {binlog_rules(), replica_rules()}) {
        if (const auto found = std::ranges::find(rules, code, &Rule::code); found != rules.end())
            return *found;
    }
    throw std::out_of_range(std::string(code.name));
}

Check line_about(const Server& server, Code code, const Channel* channel) {
    return {.code = code,
            .server = server.address.empty() ? server.name : server.address,
            .repair = {.status = server.status},
            .key = server.key,
            .name = server.name,
            .channel = channel ? channel->status.name : ""};
}

Check with_repair(Check line, RepairSteps repair) {
    line.repair.steps = std::move(repair);
    return line;
}

void apply_rule(const Rule& rule, const Server& server, const Graph& graph, CheckResult unmet,
                std::vector<Check>& lines, Passing passing) {
    const auto judge = [&](const Subject& subject) {
        auto reading = rule.read(subject);
        if (reading && (passing == Passing::Listed || reading->met == false))
            lines.push_back(line_of(rule, subject, std::move(*reading), unmet));
    };
    if (rule.of == Rule::Of::Server) {
        judge({server, graph});
        return;
    }
    for (const auto& channel : server.channels) {
        if (traits_of(channel.kind).has_replica_status)
            judge({server, graph, &channel});
    }
}

std::optional<Check> grant_line(const Server& server, replication::Privilege privilege, std::string wanted,
                                std::string summary, std::string why) {
    const auto& missing = server.status->missing_grants;
    const auto grant = missing.find(privilege);
    if (grant == missing.end())
        return std::nullopt;
    auto line = line_about(server, fact::MissingGrant::code);
    line.found = "access denied";
    line.wanted = std::move(wanted);
    line.summary = std::move(summary);
    line.why = std::move(why);
    return with_repair(std::move(line), statements(grant->second));
}

std::optional<Check> unread(const Server& server) {
    if (!is_answering(server)) {
        auto line = line_about(server, fact::ServerUnreachable::code);
        line.found = is_monitored(server) ? "no answer" : "not connected";
        line.wanted = "an answer";
        line.summary = !is_monitored(server)
                           ? server.name + " is in the topology, but is not checked: add it."
                       : server.problem.empty() ? server.name + " has not answered yet."
                                                : server.problem;
        line.why = "Its settings cannot be read.";
        return line;
    }
    return grant_line(server, replication::Privilege::ReplicaStatus, "replication status",
                      fmt::format("The account cannot read the replication status of {}.", server.name),
                      "Without it a replica cannot be told from a source.");
}

std::optional<Check> replicas_unknown(const Server& server, const Graph& graph) {
    if (server.group || !server.channels.empty() || !graph.replicas_of(server).empty())
        return std::nullopt;
    return grant_line(server, replication::Privilege::ReplicaList, "the list of replicas",
                      fmt::format("The account cannot list the replicas of {}.", server.name),
                      "Name its replicas along with it, or give the grant.");
}

std::vector<std::string> binlog_filters(const ServerSettings& settings) {
    std::vector<std::string> filters;
    for (const auto* option : {"binlog_do_db", "binlog_ignore_db"}) {
        if (const auto schemas = value_of(settings, option))
            filters.push_back(fmt::format("{}={}", option, *schemas));
    }
    return filters;
}

std::string free_server_id(const Subject& subject) {
    std::set<std::uint32_t> taken;
    for (const auto& cluster : subject.graph.clusters()) {
        for (const auto* server : cluster)
            taken.insert(server->server_id);
    }
    // Starting from its key, two servers that both lack an id are not offered the same.
    auto id = 1000 * std::to_underlying(subject.server.key);
    while (taken.contains(id))
        ++id;
    return std::to_string(id);
}

bool offers_tls(const ServerStatus& status) {
    const auto& settings = *status.settings;
    if (const auto have_ssl = value_of(settings, "have_ssl"))
        return have_ssl == "YES";
    // MySQL 8.4 has dropped that variable.
    return status.transport.starts_with("TLS") || (!value_of(settings, "ssl_cert").value_or("").empty() &&
                                                   !value_of(settings, "tls_version").value_or("").empty());
}

} // namespace relaylens::readiness
