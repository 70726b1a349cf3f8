#include "models/findings/readiness/channel_hazards.h"
#include "models/findings/readiness/rule.h"
#include "models/topology/progress.h"

#include <fmt/ranges.h>

#include <array>

namespace relaylens::readiness {
namespace {

constexpr Duration max_skew = std::chrono::seconds(1);

std::optional<Reading> read_writable_replica(const Subject& subject) {
    // A ring's members are meant to write, and a group manages read_only itself.
    if (!subject.is_replica() || subject.graph.in_ring(subject.server) || subject.server.group)
        return std::nullopt;
    if (subject.status.read_only)
        return Reading{"read_only", "ON", "ON", true};
    return Reading{
        "read_only", "OFF", "ON", false,
        set_variable(subject.settings,
                     subject.settings.dialect.has_super_read_only ? "super_read_only" : "read_only", "ON")};
}

std::optional<Reading> read_read_only_source(const Subject& subject) {
    if (subject.is_replica() || subject.server.group || subject.graph.replicas_of(subject.server).empty())
        return std::nullopt;
    if (!subject.status.read_only)
        return Reading{"read_only", "OFF", "OFF", true};
    // Many sources start read-only on purpose, so the change is not made to last.
    return Reading{"read_only",
                   "ON",
                   "OFF",
                   false,
                   {step::SetVariable{"read_only", "OFF"}},
                   "Leave it so if another server has taken over from it."};
}

std::optional<Reading> read_auto_position(const Subject& subject) {
    const auto& channel = subject.channel->status;
    Reading reading{"Positioning", channel.auto_position ? "by GTID" : "by file and offset", "by GTID",
                    channel.auto_position};
    if (channel.auto_position)
        return reading;
    const auto* source = subject.source();
    if (!has_gtids(subject.status) || (source && !has_gtids(*source->status)))
        reading.caveat = "It needs gtid_mode = ON on both sides first: the GTID checklist gives the SQL.";
    else
        reading.caveat = auto_position_hazard(subject);
    if (reading.caveat.empty())
        reading.repair = while_stopped({&channel, 1}, Threads::Both, {step::UseAutoPosition{channel.name}});
    return reading;
}

std::optional<Reading> read_filters(const Subject& subject) {
    std::vector<std::string> filters;
    for (const auto& channel : subject.status.channels) {
        if (!channel.filters.empty())
            filters.push_back(channel.filters);
    }
    filters.append_range(binlog_filters(subject.settings));
    if (filters.empty())
        return Reading{"Filtering", "off", "off", true};
    return Reading{
        "Filtering", fmt::to_string(fmt::join(filters, " ")),
        "off",       false,
        {},          "No SQL mends that: remove the filter from its options, and copy the data anew."};
}

std::optional<Reading> read_skipped_errors(const Subject& subject) {
    if (!subject.is_replica())
        return std::nullopt;
    const auto& settings = subject.settings;
    std::vector<std::string> found;
    RepairSteps repair;
    if (const auto errors = value_of(settings, "replica_skip_errors").value_or("");
        !errors.empty() && errors != "OFF") {
        found.push_back(fmt::format("{} = {}", own_name(settings, "replica_skip_errors"), errors));
        repair = set_at_restart(settings, "replica_skip_errors", "OFF");
    }
    if (value_of(settings, "replica_exec_mode") == "IDEMPOTENT") {
        found.push_back(own_name(settings, "replica_exec_mode") + " = IDEMPOTENT");
        repair += set_variable(settings, "replica_exec_mode", "STRICT");
    }
    return Reading{"Skipping of errors",
                   found.empty() ? "off" : fmt::to_string(fmt::join(found, ", ")),
                   "off",
                   found.empty(),
                   repair,
                   "If rows already differ, the applier will then stop at them."};
}

std::optional<Reading> read_version_order(const Subject& subject) {
    const auto* source = subject.source();
    if (!source || !share_gtid_kind(*source->status, subject.status))
        return std::nullopt;
    const auto& theirs = *source->status->settings;
    return Reading{"The version",
                   subject.settings.version,
                   fmt::format("at least {}, as on {}", theirs.version, source->name),
                   subject.settings.dialect.version >= theirs.dialect.version,
                   {},
                   "Upgrade replicas before their sources."};
}

std::optional<Reading> read_applier_threads(const Subject& subject) {
    if (!subject.is_replica())
        return std::nullopt;
    const auto& settings = subject.settings;
    Reading reading{std::string(settings.dialect.words.workers_variable),
                    std::to_string(settings.applier_workers), "2 or more", settings.applier_workers > 1};
    if (*reading.met)
        return reading;
    RepairSteps change;
    for (const auto& [variable, value] : parallel_applier_settings(settings, 4))
        change += set_variable(settings, variable, value);
    if (value_of(settings, "replica_preserve_commit_order") == "OFF" && !can_preserve_commit_order(settings))
        reading.caveat = "Unless it logs what it replicates, this version may then commit out of order.";
    reading.repair = while_stopped(subject.status.channels, Threads::Applier, change);
    return reading;
}

std::optional<Reading> read_encryption(const Subject& subject) {
    const auto& channel = subject.channel->status;
    Reading reading{"TLS to the source", channel.encrypted ? "on" : "off", "on", channel.encrypted};
    if (channel.encrypted)
        return reading;
    if (const auto* source = subject.source(); !source)
        reading.caveat = "Check it together with its source, to learn whether that offers TLS.";
    else if (!offers_tls(*source->status))
        reading.caveat = fmt::format("{} needs a certificate first, in ssl_cert and ssl_key.", source->name);
    // A delayed replica may hold hours in its relay log.
    else if (subject.settings.dialect.keeps_relay_log_while_applying &&
             channel.applier == replication::ThreadState::Running)
        reading.repair = while_stopped({&channel, 1}, Threads::Receiver, {step::UseTls{channel.name}});
    else if (reading.caveat = relay_log_hazard(subject); reading.caveat.empty())
        reading.repair = while_stopped({&channel, 1}, Threads::Both, {step::UseTls{channel.name}});
    return reading;
}

std::optional<Reading> read_clock_skew(const Subject& subject) {
    const auto* source = subject.source();
    if (!source)
        return std::nullopt;
    // Each clock was read at some moment of its poll, so this is the least that they can differ by.
    const auto lead = [](const ServerStatus& one, const ServerStatus& other) {
        return (one.server_time - other.server_time) - (one.received - other.sent);
    };
    const auto ahead = lead(subject.status, *source->status);
    const auto skew = std::max(ahead, lead(*source->status, subject.status));
    Reading reading{"The clock", "in step with " + source->name, "within 1 s", skew <= max_skew};
    if (skew > max_skew) {
        reading.found = fmt::format("{} {} {}", format_duration(skew), skew == ahead ? "ahead of" : "behind",
                                    source->name);
        reading.caveat = "Run NTP on both machines.";
    }
    return reading;
}

constexpr std::array rules_of_replicas{
    Rule{code::writable_replica, Rule::Of::Server, read_writable_replica,
         "A write on a replica makes it differ from its source, and can stop it much later."},
    Rule{code::read_only_source, Rule::Of::Server, read_read_only_source,
         "It is at the top of the topology, so no server takes the application's writes."},
    Rule{code::auto_position, Rule::Of::Channel, read_auto_position,
         "A file and offset mean nothing on another server, so the replica cannot follow a new source.",
         Rule::Needs::Gtids},
    Rule{code::replication_filters, Rule::Of::Server, read_filters,
         "Filtered data is missing, stale or in another schema while replication looks healthy, and is lost "
         "in a failover."},
    Rule{code::errors_skipped, Rule::Of::Server, read_skipped_errors,
         "Each skipped error leaves the replica's rows different from its source's, with no sign of it."},
    Rule{code::replica_older_than_source, Rule::Of::Channel, read_version_order,
         "A newer source can log events, collations and syntax that stop an older replica."},
    Rule{
        code::single_threaded_applier, Rule::Of::Server, read_applier_threads,
        "One thread has to repeat what many sessions wrote at once, so the replica falls behind under load."},
    Rule{code::replication_unencrypted, Rule::Of::Channel, read_encryption,
         "Every changed row crosses the network in the clear."},
    Rule{code::clock_skew, Rule::Of::Channel, read_clock_skew,
         "Commit times and the server's own figures for lag are off by as much, and time jumps at a "
         "failover."},
};

} // namespace

std::span<const Rule> replica_rules() {
    return rules_of_replicas;
}

} // namespace relaylens::readiness
