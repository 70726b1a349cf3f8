#include "models/findings/readiness/repair.h"

#include "models/base/sql_quoting.h"
#include "models/base/text.h"
#include "models/dialect/repair/repair_sql.h"

#include <fmt/format.h>

namespace relaylens::readiness {
namespace {

using replication::Paused;

std::string joined_lines(const std::string& first, const std::string& second) {
    return first.empty() || second.empty() ? first + second : first + '\n' + second;
}

Repair while_stopped(const ServerStatus& status, std::span<const ChannelStatus> channels, Paused paused,
                     Repair change) {
    change.sql = while_paused_sql(status, channels, paused, replication::FailedThreads::Left, change.sql);
    return change;
}

} // namespace

Repair Repair::operator+(const Repair& next) const {
    return {joined_lines(sql, next.sql), joined_lines(my_cnf, next.my_cnf),
            needs_restart || next.needs_restart};
}

Repair set_variable(const ServerSettings& settings, std::string_view variable, std::string_view value) {
    const auto assignment = fmt::format("{} = {}", own_name(settings, variable), value);
    return {(settings.dialect.has_set_persist ? "SET PERSIST " : "SET GLOBAL ") + assignment + ';',
            assignment};
}

Repair set_at_restart(const ServerSettings& settings, std::string_view variable, std::string_view value) {
    return {.my_cnf = fmt::format("{} = {}", own_name(settings, variable), value), .needs_restart = true};
}

Repair with_appliers_stopped(const ServerStatus& status, const Repair& change) {
    return while_stopped(status, status.channels, Paused::Appliers, change);
}

Repair with_receiver_stopped(const ServerStatus& status, const ChannelStatus& channel, const Repair& change) {
    return while_stopped(status, {&channel, 1}, Paused::Receivers, change);
}

Repair with_channel_stopped(const ServerStatus& status, const ChannelStatus& channel, const Repair& change) {
    return while_stopped(status, {&channel, 1}, Paused::BothThreads, change);
}

Repair use_auto_position(const ServerStatus& status, const ChannelStatus& channel) {
    return {change_source_sql(status, channel.name, status.settings->dialect.words.auto_position)};
}

Repair use_tls(const ServerStatus& status, const ChannelStatus& channel) {
    return {change_source_sql(status, channel.name, "SSL = 1")};
}

Repair wait_for(const gtid::GtidSet& gtids) {
    return {fmt::format("SELECT WAIT_FOR_EXECUTED_GTID_SET('{}');", gtids.text())};
}

Repair wait_for(const ServerSettings& settings, const ChannelStatus& channel,
                const replication::LogPosition& position) {
    // A channel can be named only after a timeout.
    return {fmt::format("SELECT {}({}, {}, {}, {});", settings.dialect.words.position_wait,
                        sql_string(position.file), position.offset, settings.dialect.words.no_timeout,
                        sql_string(channel.name))};
}

Repair remark(std::string_view text) {
    return {"-- " + printable(text)};
}

} // namespace relaylens::readiness
