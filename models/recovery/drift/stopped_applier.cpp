#include "models/recovery/drift/stopped_applier.h"

#include "models/base/sql_quoting.h"
#include "models/recovery/catalog_checks.h"
#include "models/recovery/literal.h"
#include "models/topology/progress.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::recovery {
namespace {

namespace step = replication::step;

constexpr std::string_view moved_on = "the applier has been started since. Ask again";

const gtid::MariadbGtid* mariadb_id(const StoppedApplier& applier) {
    return applier.logged_id ? std::get_if<gtid::MariadbGtid>(&*applier.logged_id) : nullptr;
}

/// Null if that domain has none yet.
const gtid::MariadbGtid* last_applied_in(const StoppedApplier& applier, std::uint32_t domain) {
    const auto& applied = applier.replica.mariadb_replicated.gtids();
    const auto last = std::ranges::find(applied, domain, &gtid::MariadbGtid::domain);
    return last == applied.end() ? nullptr : &*last;
}

/// SQL cannot read MariaDB's replica status, but gtid_slave_pos moves with file positions too. Other channels
/// move its other domains.
std::string mariadb_position_holds(const StoppedApplier& applier) {
    std::vector<std::uint32_t> domains;
    if (const auto* failed = mariadb_id(applier)) {
        domains = {failed->domain};
    } else if (applier.channel.auto_position) {
        for (const auto& received : applier.channel.mariadb_retrieved.gtids())
            domains.push_back(received.domain);
    }
    if (domains.empty())
        throw Inexact("without the transaction's MariaDB GTID, a script cannot tell whether the applier is "
                      "still at it");
    std::string holds;
    for (const auto domain : domains) {
        const auto* last = last_applied_in(applier, domain);
        holds += last ? fmt::format(" AND FIND_IN_SET('{}', @@gtid_slave_pos)", last->text())
                      : fmt::format(" AND CONCAT(',', @@gtid_slave_pos) NOT LIKE '%,{}-%'", domain);
    }
    return holds;
}

std::string mariadb_stands(const StoppedApplier& applier) {
    // A replica that has been promoted keeps its position, but is no longer read-only.
    return fmt::format("MASTER_POS_WAIT({}, 4, 1, {}) IS NULL{}{}", sql_string(applier.channel.received.file),
                       sql_string(applier.channel.name), mariadb_position_holds(applier),
                       applier.replica.read_only ? " AND @@read_only NOT IN ('0', 'OFF')" : "");
}

/// What tells the present error from a later one.
std::string same_error(const StoppedApplier& applier) {
    const auto& fault = applier.fault;
    if (!fault.gtid.empty())
        return fmt::format("NOT GTID_SUBSET({}, @@global.gtid_executed)", sql_string(fault.gtid));
    if (!fault.event_file.empty() && fault.event_end)
        return fmt::format(
            "LOCATE({}, CONCAT(LAST_ERROR_MESSAGE, ';'))",
            sql_string(fmt::format(" {}, end_log_pos {};", fault.event_file, *fault.event_end)));
    return fmt::format("UNIX_TIMESTAMP(LAST_ERROR_TIMESTAMP) <= {:.6f}",
                       to_seconds(applier.replica.server_time.time_since_epoch()));
}

std::string mysql_stands(const StoppedApplier& applier) {
    const auto has_error = [&](std::string_view thread) {
        return fmt::format("EXISTS (SELECT 1 FROM performance_schema.replication_applier_status_by_{} WHERE "
                           "CHANNEL_NAME = {} AND SERVICE_STATE = 'OFF' AND LAST_ERROR_NUMBER <> 0 AND {})",
                           thread, sql_string(applier.channel.name), same_error(applier));
    };
    return fmt::format("{} OR {}", has_error("worker"), has_error("coordinator"));
}

void require_stopped(const StoppedApplier& applier, RepairScript& script) {
    script.require(applier.replica.settings->dialect.has_applier_tables ? mysql_stands(applier)
                                                                        : mariadb_stands(applier),
                   moved_on);
}

step::StartReplica start_of(const StoppedApplier& applier) {
    return {applier.channel.name, replication::Threads::Applier};
}

} // namespace

std::string StoppedApplier::restoring_script(std::span<const RowRepair> repairs) const {
    RepairScript script(replica);
    require_stopped(*this, script);
    script.require(fmt::format("{} OR {}", has_global_privilege("SUPER"),
                               has_global_privilege(replica.settings->dialect.words.start_replica_privilege)),
                   "this account may not start the applier");
    script.change_rows(repairs);
    script.run({start_of(*this)});
    return script.finish();
}

bool StoppedApplier::skips_by_position() const {
    return has_gtid_domains(replica) && replica.settings->applier_workers > 0 && channel.auto_position &&
           replica.mariadb_replicated.gtids().size() > 1;
}

std::string StoppedApplier::skipping_script() const {
    const auto& dialect = replica.settings->dialect;
    RepairScript script(replica);
    require_stopped(*this, script);
    if (skips_by_position()) {
        const auto* failed = mariadb_id(*this);
        const auto* last = failed ? last_applied_in(*this, failed->domain) : nullptr;
        if (!last)
            throw Inexact("its domain is unknown, or has no position yet");
        // Other domains move on until it is run.
        const step::SetVariable move_on{
            "gtid_slave_pos",
            fmt::format("TRIM(BOTH ',' FROM REPLACE(CONCAT(',', @@gtid_slave_pos, ','), ',{},', ',{},'))",
                        last->text(), failed->text())};
        script.run(while_stopped(replica.channels, replication::Threads::Both, {move_on},
                                 replication::FailedThreads::Restarted));
    } else if (!has_gtid_domains(replica) && !fault.gtid.empty()) {
        // With GTIDs, MySQL refuses the counter or ignores it.
        script.commit_empty_transactions(gtid::GtidSet::parse(fault.gtid));
        script.run({start_of(*this)});
    } else {
        // The session may still have the connection of an earlier repair as its default.
        if (dialect.has_connection_names)
            script.run(
                {step::Sql{fmt::format("SET default_master_connection = {};", sql_string(channel.name))}});
        script.run({step::SetVariable{std::string(dialect.words.skip_counter), "1"}, start_of(*this)});
    }
    return script.finish();
}

} // namespace relaylens::recovery
