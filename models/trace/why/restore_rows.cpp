#include "models/trace/why/restore_rows.h"

#include "models/recovery/drift/restoration.h"
#include "models/recovery/literal.h"
#include "models/topology/graph.h"
#include "models/topology/progress.h"
#include "models/topology/variables.h"
#include "models/trace/why/cases.h"

#include <algorithm>

namespace relaylens::trace {
namespace {

using mysql::LogPosition;
using recovery::Inexact;

/// With GTIDs, transactions before the failed one may wait too, and some after it may have been applied.
recovery::UnappliedLog unapplied_log_of(const recovery::StoppedApplier& applier,
                                        const binlog::Transaction& failed, mysql::ConnectionOptions source) {
    const auto& replica = applier.replica;
    const auto& settings = *replica.settings;
    const LogPosition start{failed.file, failed.position};
    const bool by_gtid =
        has_gtid_domains(replica) ? applier.channel.auto_position : !applier.fault.gtid.empty();
    const bool in_order = settings.dialect.always_commits_in_order || settings.applier_workers <= 1 ||
                          value_of(settings, "replica_preserve_commit_order") == "ON";
    const auto is_applied = [=, &replica](const binlog::Transaction& transaction) -> std::optional<bool> {
        if (const auto* id = std::get_if<gtid::Gtid>(&transaction.gtid.id); id && by_gtid)
            return replica.executed.contains(*id);
        if (const auto* id = std::get_if<gtid::MariadbGtid>(&transaction.gtid.id); id && by_gtid)
            return has_applied(replica, *id);
        const LogPosition place{transaction.file, transaction.position};
        return in_order || place <= start ? std::optional(place < start) : std::nullopt;
    };
    const LogPosition& applied = applier.channel.applied;
    return {std::move(source), by_gtid && !applied.file.empty() ? std::min(applied, start) : start,
            is_applied};
}

/// Those of `conflicts`, or else all that the error leaves in question.
std::vector<const KeptRow*> rows_in_question(const Excerpt& excerpt, const replication::ApplierFault& fault,
                                             std::span<const Conflict> conflicts) {
    std::vector<const KeptRow*> rows;
    for (const Conflict& conflict : conflicts)
        rows.push_back(&*excerpt.changes[conflict.change].row);
    const bool event_known = std::ranges::any_of(excerpt.changes, &Change::in_failing_event);
    for (const Change& change : excerpt.changes) {
        if (conflicts.empty() && is_of_failing_table(change, fault) && change.in_failing_event == event_known)
            rows.push_back(&*change.row);
    }
    return rows;
}

} // namespace

Repair restore_rows(const Inquiry& inquiry, const recovery::StoppedApplier& applier, const Answer& answer,
                    std::span<const Conflict> conflicts, const std::stop_token& stop) {
    const Excerpt& failed = answer.transactions.front();
    const auto rows = rows_in_question(failed, applier.fault, conflicts);
    if (applier.channel.filters.contains("Rewrite"))
        throw Inexact("the channel renames schemas");
    if (rows.empty())
        throw Inexact("the rows that it failed on are not in the log");
    const auto source = inquiry.channel()->source;
    if (source != answer.lead->server)
        throw Inexact("only its source can tell what the rows should be");

    const recovery::SqlTable table(rows.front()->table());
    std::vector<recovery::BlockedChange> changes;
    binlog::RowReader reader;
    for (const KeptRow* kept : rows) {
        const binlog::Row& row = kept->read(reader);
        changes.push_back({logged_row(table, row.before), logged_row(table, row.after)});
    }
    mysql::Connection replica(inquiry.login_of(inquiry.question.server), stop);
    const auto repairs =
        plan_restoration(replica, unapplied_log_of(applier, failed.head, inquiry.login_of(*source)),
                         table.table, changes, stop);

    const replication::Graph graph(inquiry.moment->servers);
    const bool has_other_writers = inquiry.server()->channels.size() > 1 || graph.in_ring(*inquiry.server());
    if (has_other_writers &&
        !std::ranges::all_of(repairs, &recovery::SqlRow::empty, &recovery::RowRepair::present))
        throw Inexact("the row in the way may be another writer's, which this source does not know");
    const bool feeds_others =
        std::ranges::any_of(graph.replicas_of(*inquiry.server()),
                            [](const auto* below) { return below->contact != replication::Contact::Reader; });
    const auto count = [&](binlog::RowAction action) -> std::size_t {
        return std::ranges::count(repairs, action, &recovery::RowRepair::action);
    };
    using enum binlog::RowAction;
    return script_repair(
        aim::RestoreRows{inquiry.name_of(*source), count(Insert), count(Update), count(Delete), feeds_others},
        *inquiry.server(), applier.restoring_script(repairs));
}

} // namespace relaylens::trace
