#include "models/findings/catalogue.h"
#include "models/report/json.h"
#include "models/report/status/status_report.h"
#include "models/report/words/words.h"
#include "models/topology/graph.h"
#include "models/topology/wording.h"

#include <algorithm>

namespace relaylens::report {
namespace {

using namespace replication;

Json seconds(const std::optional<Duration>& duration) {
    if (!duration || duration == Duration::max())
        return nullptr;
    return to_seconds(std::chrono::round<std::chrono::milliseconds>(*duration));
}

/// A server that is only seen has no address given by the user, and may have none at all.
std::string address_of(const Server& server) {
    return server.address.empty() ? server.name : server.address;
}

Json to_json(const ThreadError& error) {
    return error.code == 0 ? Json() : Json{{"code", error.code}, {"message", error.message}};
}

Json cause_of(const Diagnosis* diagnosis) {
    return diagnosis && diagnosis->cause ? Json(name_of(*diagnosis->cause)) : Json();
}

/// A channel that is stopped or stalled gets a finding for that, in place of `replica-lagging`.
Json cause_of(const Finding& finding, const Graph& graph) {
    const auto& channels = graph.at(finding.server).channels;
    const auto channel =
        std::ranges::find(channels, finding.channel, [](const Channel& one) { return one.status.name; });
    return cause_of(finding.code.stops_thread() && channel != channels.end() ? channel->diagnosis.get()
                                                                             : diagnosis_in(finding));
}

Json to_json(const Channel& channel, const Graph& graph) {
    const auto& status = channel.status;
    const auto& source = *graph.source_of(channel);
    const auto diagnosis = channel.diagnosis ? *channel.diagnosis : Diagnosis();
    const auto words = channel.diagnosis ? words_of(diagnosis) : Words();
    return {{"name", status.name},
            {"kind", traits_of(channel.kind).name},
            {"source", is_monitored(source) ? source.address : source_address(status)},
            {"receiver", name_of(status.receiver)},
            {"applier", name_of(status.applier)},
            {"lag_seconds", seconds(channel.lag.value)},
            {"lag_min_seconds", seconds(channel.lag.at_least)},
            {"lag_max_seconds", seconds(channel.lag.at_most)},
            {"lag_unknown_because", or_null(channel.lag.why_unknown)},
            {"hop_lag_seconds", seconds(channel.hop_lag.value)},
            {"receive_lag_seconds", seconds(channel.receive_lag.value)},
            {"configured_delay_seconds", seconds(status.configured_delay)},
            {"path_delay_seconds", seconds(channel.path_delay)},
            {"seconds_behind_source", or_null(status.seconds_behind_source)},
            {"transactions_behind", or_null(channel.transactions_behind)},
            {"transactions_not_received", or_null(channel.not_received)},
            {"transactions_not_applied", or_null(channel.not_applied)},
            {"bytes_behind", or_null(channel.bytes_behind)},
            {"catch_up_seconds", seconds(channel.catches_up_in)},
            {"health", name_of(channel.health)},
            {"cause", cause_of(&diagnosis)},
            {"cause_summary", or_null(words.summary)},
            {"cause_evidence", words.evidence},
            {"transaction", or_null(diagnosis.transaction)},
            {"gtids", names_gtid(diagnosis) ? Json(diagnosis.transaction) : Json()},
            {"tables", diagnosis.tables},
            {"repair_sql", or_null(diagnosis.repair.sql())},
            {"filtered", !status.filters.empty()},
            {"filters", or_null(status.filters)},
            {"receiver_error", to_json(status.receiver_error)},
            {"applier_error", to_json(status.applier_error)}};
}

Json to_json(const Server& server, const Graph& graph) {
    // What an earlier poll said of a server that has stopped answering is no longer known.
    const auto* status = is_answering(server) ? server.status.get() : nullptr;
    Json channels = Json::array();
    for (const auto& channel : server.channels) {
        if (status)
            channels.push_back(to_json(channel, graph));
    }
    return {{"address", server.address},
            {"name", server.name},
            {"reachable", status != nullptr},
            {"error", or_null(server.problem)},
            {"version", status ? Json(status->settings->version) : Json()},
            {"server_id", status ? Json(status->server_id) : Json()},
            {"server_uuid", status && status->uuid ? Json(status->uuid->text()) : Json()},
            {"alias_of", server.alias_of ? Json(graph.at(*server.alias_of).address) : Json()},
            {"transport", status ? Json(status->transport) : Json()},
            {"read_only", status ? Json(status->read_only) : Json()},
            {"log_bin", status ? Json(status->settings->log_bin) : Json()},
            {"binlog_format", status ? Json(status->settings->binlog_format) : Json()},
            {"gtid_executed", status ? Json(executed_gtids(*status)) : Json()},
            {"gtid_purged", status && status->uuid ? Json(status->purged.text()) : Json()},
            {"transactions_per_second", or_null(server.transactions_per_second)},
            {"channels", std::move(channels)}};
}

Json seen_to_json(const Server& server, const Graph& graph) {
    return {{"name", server.name},
            {"kind", server.contact == Contact::Reader ? "reader" : "server"},
            {"address", or_null(server.address)},
            {"server_id", server.server_id != 0 ? Json(server.server_id) : Json()},
            {"server_uuid", server.uuid ? Json(server.uuid->text()) : Json()},
            {"seen_by", graph.at(*server.seen_by).address}};
}

Json to_json(const Finding& finding, const Graph& graph) {
    const auto words = words_of(finding);
    return {{"code", finding.code.name},
            {"severity", name_of(finding.severity)},
            {"server", address_of(graph.at(finding.server))},
            {"channel", finding.channel},
            {"summary", words.summary},
            {"evidence", words.evidence},
            {"since", format_iso(finding.since)},
            {"muted", finding.muted},
            {"cause", cause_of(finding, graph)},
            {"gtids", or_null(finding.gtids)},
            {"tables", finding.tables},
            {"repair_sql", or_null(finding.details->repair.sql())}};
}

} // namespace

std::string status_json(const Snapshot& snapshot) {
    const Graph graph(snapshot.servers);
    Json json{{"time", format_iso(snapshot.time)},
              {"servers", Json::array()},
              {"seen", Json::array()},
              {"findings", Json::array()}};
    for (const auto& server : snapshot.servers) {
        if (is_monitored(server))
            json["servers"].push_back(to_json(server, graph));
        else
            json["seen"].push_back(seen_to_json(server, graph));
    }
    for (const auto* findings : {&snapshot.findings, &snapshot.advice}) {
        for (const auto& finding : *findings)
            json["findings"].push_back(to_json(finding, graph));
    }
    return json_text(json) + '\n';
}

} // namespace relaylens::report
