#include "models/base/text.h"
#include "models/findings/readiness/rule.h"
#include "models/topology/progress.h"

#include <fmt/format.h>

#include <array>

namespace relaylens::readiness {
namespace {

using Outcome = std::optional<Reading>;

/// What Airbyte and Debezium ask for.
constexpr std::chrono::seconds wanted_retention = std::chrono::days(10);

/// For a variable that can be changed while the server runs.
Outcome held_against(const Subject& subject, std::string_view variable, std::string_view wanted) {
    const auto found = value_of(subject.settings, variable);
    if (!found)
        return std::nullopt;
    Reading reading{std::string(variable), std::string(*found), std::string(wanted), found == wanted};
    if (found != wanted)
        reading.repair = set_variable(subject.settings, variable, wanted);
    return reading;
}

RepairSteps switch_to_rows(const Subject& subject) {
    // An applier keeps the format that it started with, and MySQL 8 refuses the change under it.
    return while_stopped(subject.status.channels, Threads::Applier,
                         set_variable(subject.settings, "binlog_format", "ROW"));
}

Outcome read_log_bin(const Subject& subject) {
    if (subject.settings.log_bin)
        return Reading{"log_bin", "ON", "ON", true};
    Reading reading{"log_bin", "OFF", "ON", false, set_at_restart(subject.settings, "log_bin", "binlog")};
    if (subject.settings.dialect.has_binlog_by_default)
        reading.caveat = "Remove skip-log-bin or disable-log-bin from its options.";
    else if (subject.status.server_id == 0)
        reading.repair += set_at_restart(subject.settings, "server_id", free_server_id(subject));
    return reading;
}

Outcome read_log_replica_updates(const Subject& subject) {
    if (subject.server.channels.empty())
        return std::nullopt;
    const auto name = own_name(subject.settings, "log_replica_updates");
    if (subject.settings.log_replica_updates)
        return Reading{name, "ON", "ON", true};
    return Reading{name, "OFF", "ON", false, set_at_restart(subject.settings, name, "ON")};
}

Outcome read_binlog_format(const Subject& subject) {
    const auto& format = subject.settings.binlog_format;
    if (format == "ROW")
        return Reading{"binlog_format", format, "ROW", true};
    Reading reading{"binlog_format",
                    format,
                    "ROW",
                    false,
                    switch_to_rows(subject),
                    "Sessions that are open keep the old format until they reconnect."};
    for (const auto* replica : subject.graph.replicas_of(subject.server)) {
        if (!is_answering(*replica))
            continue;
        if (const auto& theirs = *replica->status->settings;
            theirs.log_bin && theirs.log_replica_updates && theirs.binlog_format == "STATEMENT") {
            reading.repair =
                remark(fmt::format("First do this on {}, which would stop at the first row event.",
                                   replica->name)) +
                reading.repair;
            break;
        }
    }
    return reading;
}

Outcome read_format_mismatch(const Subject& subject) {
    const auto* source = subject.source();
    if (!source || !subject.settings.log_bin)
        return std::nullopt;
    const auto& own = subject.settings.binlog_format;
    const auto& theirs = source->status->settings->binlog_format;
    if (own == theirs)
        return Reading{"binlog_format", own, "the same as on its source", true};
    Reading reading{"binlog_format", own,
                    fmt::format("the same as on {}, which has {}", source->name, theirs), false};
    if (own == "ROW")
        reading.caveat = "Leave this server as it is, and switch its source to ROW.";
    else
        reading.repair = switch_to_rows(subject);
    return reading;
}

Outcome read_row_image(const Subject& subject) {
    return held_against(subject, "binlog_row_image", "FULL");
}

Outcome read_row_metadata(const Subject& subject) {
    return held_against(subject, "binlog_row_metadata", "FULL");
}

Outcome read_row_value_options(const Subject& subject) {
    constexpr auto name = "binlog_row_value_options";
    const auto found = value_of(subject.settings, name);
    if (!found || found->empty())
        return Reading{name, found ? "empty" : "absent", "empty", true};
    return Reading{name, std::string(*found), "empty", false, set_variable(subject.settings, name, "''")};
}

Outcome read_retention(const Subject& subject) {
    const auto& settings = subject.settings;
    const auto& retention = settings.binlog_retention;
    Reading reading{"Binlog retention", retention ? format_duration(*retention) : "unlimited",
                    "at least 10 days (864000 s)", !retention || retention >= wanted_retention};
    if (*reading.met)
        return reading;
    if (!value_of(settings, "binlog_expire_logs_seconds")) {
        reading.repair = set_variable(settings, "expire_logs_days", "10");
        return reading;
    }
    if (!settings.dialect.expire_logs_days_is_alias &&
        value_of(settings, "expire_logs_days").value_or("0") != "0") {
        reading.repair =
            statements("SET GLOBAL expire_logs_days = 0;\nRESET PERSIST IF EXISTS expire_logs_days;");
        reading.caveat = "Remove expire_logs_days from its options.";
    }
    reading.repair +=
        set_variable(settings, "binlog_expire_logs_seconds", std::to_string(wanted_retention.count()));
    return reading;
}

Outcome read_checksum(const Subject& subject) {
    const bool group_forbids_it =
        subject.settings.group_name && !subject.settings.dialect.group_allows_checksums;
    return group_forbids_it ? std::nullopt : held_against(subject, "binlog_checksum", "CRC32");
}

Outcome read_durability(const Subject& subject) {
    const auto& settings = subject.settings;
    Reading reading{.setting = "The setting for flushing", .met = true};
    const auto hold = [&](std::string_view variable, std::string_view also_safe) {
        const auto found = value_of(settings, variable).value_or("1");
        if (found == "1" || found == also_safe)
            return;
        const auto* separator = reading.found.empty() ? "" : ", ";
        reading.found += fmt::format("{}{} = {}", separator, variable, found);
        reading.wanted += fmt::format("{}{} = 1", separator, variable);
        reading.met = false;
        reading.repair += set_variable(settings, variable, "1");
    };
    if (settings.log_bin)
        hold("sync_binlog", "1");
    // MariaDB's 3 flushes at prepare and at commit.
    hold("innodb_flush_log_at_trx_commit", "3");
    if (*reading.met)
        reading.found = reading.wanted = "at each commit";
    return reading;
}

/// One server's GTID settings cannot be changed without regard to the others'.
bool stands_alone(const Subject& subject) {
    return subject.server.channels.empty() && subject.graph.replicas_of(subject.server).empty() &&
           !subject.status.missing_grants.contains(replication::Privilege::ReplicaStatus) &&
           !subject.status.missing_grants.contains(replication::Privilege::ReplicaList);
}

Outcome read_gtid_mode(const Subject& subject) {
    const auto& settings = subject.settings;
    if (has_gtid_domains(subject.status))
        return Reading{"GTID logging", "built in", "ON", true};
    Reading reading{"gtid_mode", settings.gtid_mode, "ON", settings.gtid_mode == "ON"};
    if (*reading.met)
        return reading;
    if (!stands_alone(subject)) {
        reading.caveat =
            "All servers of the topology have to change in step: the GTID checklist gives the SQL.";
        return reading;
    }
    reading.caveat = "Make sure first that enforce_gtid_consistency = WARN logs no warnings.";
    reading.repair = set_variable(settings, "enforce_gtid_consistency", "ON");
    if (settings.gtid_mode == "OFF")
        reading.repair += {step::SetVariable{"gtid_mode", "OFF_PERMISSIVE"}};
    if (settings.gtid_mode != "ON_PERMISSIVE")
        reading.repair += {step::SetVariable{"gtid_mode", "ON_PERMISSIVE"}};
    reading.repair += set_variable(settings, "gtid_mode", "ON");
    return reading;
}

Outcome read_gtid_consistency(const Subject& subject) {
    constexpr auto name = "enforce_gtid_consistency";
    auto reading = held_against(subject, name, "ON");
    if (reading && reading->found == "OFF") {
        reading->repair = set_variable(subject.settings, name, "WARN");
        reading->caveat = "Go by way of WARN, which only logs the statements that ON would refuse.";
    } else if (reading) {
        reading->caveat = "Go on only if the error log has no warnings about GTID consistency.";
    }
    return reading;
}

constexpr std::array rules_of_binlogs{
    Rule{code::log_bin, Rule::Of::Server, read_log_bin,
         "Without a binlog it can have no replicas or CDC readers, and cannot be restored to a point in "
         "time."},
    Rule{
        code::log_replica_updates, Rule::Of::Server, read_log_replica_updates,
        "What it replicates stays out of its own binlog otherwise, so readers of that binlog miss it, and so "
        "do the other replicas after a failover to it.",
        Rule::Needs::Binlog},
    Rule{code::binlog_format, Rule::Of::Server, read_binlog_format,
         "A logged statement can give another result on a replica, and CDC tools read only rows.",
         Rule::Needs::Binlog},
    Rule{code::binlog_format_mismatch, Rule::Of::Channel, read_format_mismatch,
         "A replica that logs statements stops at the first row event, and any difference changes what is "
         "logged after a failover.",
         Rule::Needs::Binlog},
    Rule{code::binlog_row_image, Rule::Of::Server, read_row_image,
         "Other images leave columns out: CDC tools get partial rows, and a change cannot be undone from the "
         "binlog.",
         Rule::Needs::Binlog},
    Rule{code::binlog_row_metadata, Rule::Of::Server, read_row_metadata,
         "FULL logs column names, primary keys and ENUM labels, so that old binlogs can be read without the "
         "table's definition.",
         Rule::Needs::Binlog},
    Rule{code::binlog_row_value_options, Rule::Of::Server, read_row_value_options,
         "PARTIAL_JSON logs only the changed part of a document, which CDC tools cannot read.",
         Rule::Needs::Binlog},
    Rule{code::binlog_retention, Rule::Of::Server, read_retention,
         "A replica or CDC reader that pauses for longer has to be copied anew. Longer retention takes more "
         "disk.",
         Rule::Needs::Binlog},
    Rule{code::binlog_checksum, Rule::Of::Server, read_checksum,
         "Without checksums a damaged event is applied instead of being refused.", Rule::Needs::Binlog},
    Rule{
        code::not_durable, Rule::Of::Server, read_durability,
        "After a power cut it can lose transactions that clients and replicas have already seen. Flushing at "
        "each commit makes writes slower."},
    Rule{code::gtid_mode, Rule::Of::Server, read_gtid_mode,
         "Only with GTIDs can a replica or CDC reader find its place on another server after a failover."},
    Rule{code::gtid_consistency, Rule::Of::Server, read_gtid_consistency,
         "It refuses statements that cannot be logged under one GTID, and gtid_mode = ON needs it."},
};

} // namespace

std::span<const Rule> binlog_rules() {
    return rules_of_binlogs;
}

} // namespace relaylens::readiness
