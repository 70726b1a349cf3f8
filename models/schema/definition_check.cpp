#include "models/schema/definition_check.h"

#include "models/log/files/input_stream.h"
#include "models/log/server/locate.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::schema {
namespace {

using binlog::Transaction;
using Effect = sql::SchemaChange::Effect;

/// For a change in another server's log. In doubt, it came later.
bool came_later(const LoggedChange& logged, const Transaction& transaction) {
    const auto* left = std::get_if<gtid::Gtid>(&logged.gtid);
    const auto* right = std::get_if<gtid::Gtid>(&transaction.gtid.id);
    if (left && right && left->origin == right->origin)
        return left->number > right->number;
    const auto* maria_left = std::get_if<gtid::MariadbGtid>(&logged.gtid);
    const auto* maria_right = std::get_if<gtid::MariadbGtid>(&transaction.gtid.id);
    if (maria_left && maria_right && maria_left->domain == maria_right->domain &&
        maria_left->server_id == maria_right->server_id)
        return maria_left->sequence > maria_right->sequence;
    const auto original = transaction.gtid.original_commit_time;
    return logged.done_at_origin >= (original == WallTime() ? transaction.time : original);
}

[[noreturn]] void throw_changed(const LoggedChange& logged, std::string_view where = {}) {
    throw OutdatedDefinition(fmt::format("it was {} later, at {}{}",
                                         logged.change.effect == Effect::Drops ? "dropped" : "altered",
                                         logged.position.text(), where));
}

/// The time after which nothing can have outdated the definition, if known. This often spares reading
/// any log.
std::optional<WallTime> search_horizon(const Transaction& transaction, const DescribedTable& described) {
    const auto& unaltered_since = described.activity->unaltered_since;
    const auto& create_time = described.definition->create_time;
    if (!unaltered_since || !create_time || transaction.time > described.activity->now + time_rounding)
        return std::nullopt;
    return std::max(*unaltered_since, *create_time) + time_rounding;
}

bool outdates(const LoggedChange& logged, const TableName& table) {
    return logged.change.effect != Effect::Keeps && logged.change.concerns(table.schema, table.name);
}

} // namespace

DefinitionCheck::DefinitionCheck(const SchemaRequest& request, std::stop_token stop)
    : request_(request), stop_(std::move(stop)), origin_(request, stop_),
      history_(request.server, max_alter_search_bytes, request.on_search) {
    if (request.log_server) {
        source_.emplace(*request.log_server, stop_);
        source_history_.emplace(*request.log_server, max_alter_search_bytes, request.on_search);
    }
}

void DefinitionCheck::check(const TableName& table, const Transaction& transaction,
                            const DescribedTable& described) {
    const auto& activity = *described.activity;
    if (request_.reads_own_log() && activity.binlogs.empty())
        throw Error(activity.binlog_problem);
    if (request_.reads_own_log() || origin_.is_own_file(transaction, activity))
        check_own_log(table, transaction, described);
    else
        check_other_log(table, transaction, described);
}

void DefinitionCheck::check_own_log(const TableName& table, const Transaction& transaction,
                                    const DescribedTable& described) {
    const auto horizon = search_horizon(transaction, described);
    if (horizon && *horizon < transaction.time)
        return;
    const auto& files = described.activity->binlogs;
    history_.cover(position_of(transaction), files, horizon, stop_);
    require_no_later_change(table, transaction);
    if (unlogged_ddl(table, transaction, described)) {
        // Logged times may be false, as after SET TIMESTAMP, so look everywhere that they could hide it.
        const LogPosition head{transaction.file, mysql::first_event_offset};
        history_.cover(std::min(head, start_of_search(transaction.time - time_rounding)), files, std::nullopt,
                       stop_);
        require_no_later_change(table, transaction);
        require_no_unlogged_ddl(table, transaction, described);
    }
}

void DefinitionCheck::require_no_later_change(const TableName& table, const Transaction& transaction) const {
    const LoggedChange* first = nullptr;
    for (const auto& logged : history_.changes()) {
        if (logged.position > position_of(transaction) && outdates(logged, table) &&
            (!first || logged.position < first->position))
            first = &logged;
    }
    if (first)
        throw_changed(*first);
}

/// The server may be a replica, behind or ahead; the log's source, which has purged it; or unrelated,
/// with a copy of the schema that was loaded for the purpose.
void DefinitionCheck::check_other_log(const TableName& table, const Transaction& transaction,
                                      const DescribedTable& described) {
    const auto& activity = *described.activity;
    const bool related = activity.shares_history(transaction);
    const auto address = request_.server.address();
    const auto beside = changes_beside(table, transaction);
    for (const auto& [logged, later] : beside) {
        const auto executed = related ? activity.has_executed(logged.gtid) : std::nullopt;
        if (later && executed.value_or(true))
            throw_changed(logged);
        if (!later && !executed.value_or(true))
            throw OutdatedDefinition(fmt::format("{} has not yet applied the change to it at {}", address,
                                                 logged.position.text()));
    }
    if (related && activity.has_executed(transaction.gtid.id) == false)
        return;

    const auto horizon = search_horizon(transaction, described);
    if (origin_.may_search(activity) && !(horizon && *horizon < transaction.time)) {
        history_.cover(start_of_search(transaction.time - time_rounding), activity.binlogs, horizon, stop_);
        for (const auto& logged : history_.changes()) {
            const auto is_this = [&](const Sighting& seen) {
                return seen.logged.fingerprint == logged.fingerprint;
            };
            if (outdates(logged, table) && (related || logged.change.effect == Effect::Alters) &&
                came_later(logged, transaction) && std::ranges::none_of(beside, is_this))
                throw_changed(logged, " on " + address);
        }
    }
    if (related)
        require_no_unlogged_ddl(table, transaction, described);
}

LogPosition DefinitionCheck::start_of_search(WallTime time) {
    if (!located_ || time < located_->first)
        located_.emplace(time, log::locate_file(request_.server, time, stop_));
    return located_->second;
}

/// What outdates the table in the log that the transaction comes from.
std::vector<DefinitionCheck::Sighting> DefinitionCheck::changes_beside(const TableName& table,
                                                                       const Transaction& transaction) {
    const auto position = position_of(transaction);
    if (source_history_) {
        source_history_->cover(position, source_->use(mysql::list_binlogs), std::nullopt, stop_);
    } else if (!file_history_) {
        auto files = request_.log_files;
        std::erase_if(files, log::is_pipe); // It cannot be read twice.
        file_history_.emplace(files, request_.on_search, stop_);
    }
    std::vector<Sighting> sightings;
    for (const auto& logged : source_history_ ? source_history_->changes() : file_history_->changes()) {
        if (outdates(logged, table))
            sightings.push_back({logged, source_history_ ? logged.position > position
                                                         : file_history_->follows(logged, position)});
    }
    return sightings;
}

std::optional<ObservedDdl> DefinitionCheck::unlogged_ddl(const TableName& table,
                                                         const Transaction& transaction,
                                                         const DescribedTable& described) const {
    for (const auto& ddl : observed_ddl_on(table, described.definition.get(), *described.activity)) {
        if (ddl.is_after(transaction.time) && !ddl.is_among(history_.changes()) &&
            !(file_history_ && ddl.is_among(file_history_->changes())))
            return ddl;
    }
    return std::nullopt;
}

void DefinitionCheck::require_no_unlogged_ddl(const TableName& table, const Transaction& transaction,
                                              const DescribedTable& described) const {
    if (const auto ddl = unlogged_ddl(table, transaction, described))
        throw OutdatedDefinition(
            fmt::format("{} created or altered it later, at {}, and no log at hand shows how",
                        request_.server.address(), format_iso(ddl->latest)));
}

} // namespace relaylens::schema
