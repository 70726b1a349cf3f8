#include "models/history/stored_settings.h"

#include "models/base/text.h"

#include <fmt/format.h>

#include <cmath>

namespace relaylens::history {
namespace {

// The names are part of the file format. Where MySQL has a name for a setting, it is that.

void each_of_server(auto& status, auto& settings, const auto& visit) {
    visit("version", settings.version);
    visit("hostname", settings.hostname);
    visit("port", settings.port);
    visit("server_id", status.server_id);
    visit("server_uuid", status.uuid);
    visit("read_only", status.read_only);
    visit("super_read_only", status.super_read_only);
    visit("log_bin", settings.log_bin);
    visit("log_replica_updates", settings.log_replica_updates);
    visit("binlog_format", settings.binlog_format);
    visit("binlog_row_image", settings.binlog_row_image);
    visit("binlog_expire_logs_seconds", settings.binlog_retention);
    visit("gtid_mode", settings.gtid_mode);
    visit("replica_parallel_workers", settings.applier_workers);
    visit("group_replication_group_name", settings.group_name);
    visit("rpl_semi_sync_replica_enabled", status.semisync_replica);
}

void each_of_channel(auto& channel, const auto& visit) {
    visit("source_host", channel.source_host);
    visit("source_port", channel.source_port);
    visit("source_user", channel.source_user);
    visit("source_auto_position", channel.auto_position);
    visit("source_ssl", channel.encrypted);
    visit("source_delay", channel.configured_delay);
    visit("filters", channel.filters);
}

void each_threshold(auto& thresholds, const auto& visit) {
    visit("lag_warning_seconds", thresholds.warning);
    visit("lag_critical_seconds", thresholds.critical);
}

template <typename Value>
std::string as_text(const Value& value) {
    if constexpr (std::is_same_v<Value, bool>)
        return value ? "ON" : "OFF";
    else if constexpr (std::is_same_v<Value, Duration>)
        return fmt::to_string(to_seconds(value));
    else if constexpr (std::is_same_v<Value, gtid::Uuid>)
        return value.text();
    else if constexpr (requires { value.has_value(); })
        return value ? as_text(*value) : "";
    else
        return fmt::to_string(value);
}

template <typename Value>
void from_text(const std::string& text, Value& value) {
    if constexpr (std::is_same_v<Value, bool>)
        value = text == "ON";
    else if constexpr (std::is_same_v<Value, std::string>)
        value = text;
    else if constexpr (std::is_same_v<Value, Duration>)
        value = Duration(std::llround(parse_number<double>(text).value_or(0) * 1e6));
    else if constexpr (std::is_same_v<Value, std::optional<gtid::Uuid>>)
        value = gtid::Uuid::parse(text);
    else if constexpr (requires { value.has_value(); })
        from_text(text, value.emplace());
    else
        value = parse_number<Value>(text).value_or(0);
}

auto storing_in(StoredSettings& stored, const std::optional<std::string>& channel = {}) {
    return
        [&stored, channel](const char* name, const auto& value) { stored[{channel, name}] = as_text(value); };
}

auto restoring_from(const StoredSettings& stored, const std::optional<std::string>& channel = {}) {
    return [&stored, channel](const char* name, auto& value) {
        if (const auto found = stored.find({channel, name}); found != stored.end() && !found->second.empty())
            from_text(found->second, value);
    };
}

} // namespace

StoredSettings settings_of(const replication::Server& server) {
    StoredSettings stored;
    const auto& settings = *server.status->settings;
    each_of_server(*server.status, settings, storing_in(stored));
    // Only where the version does not tell it, so that a history without it shows no change of settings.
    if (settings.dialect.name != replication::dialect_for(settings.version).name)
        storing_in(stored)("dialect", settings.dialect.name);
    for (const auto& channel : server.channels) {
        if (traits_of(channel.kind).has_replica_status)
            each_of_channel(channel.status, storing_in(stored, channel.status.name));
    }
    return stored;
}

StoredSettings settings_of(const replication::LagThresholds& thresholds) {
    StoredSettings stored;
    each_threshold(thresholds, storing_in(stored));
    return stored;
}

void restore(const StoredSettings& stored, replication::ServerStatus& status,
             replication::ServerSettings& settings) {
    each_of_server(status, settings, restoring_from(stored));
    std::string dialect;
    restoring_from(stored)("dialect", dialect);
    settings.dialect = replication::dialect_for(settings.version, dialect);
}

void restore(const StoredSettings& stored, replication::ChannelStatus& channel) {
    each_of_channel(channel, restoring_from(stored, channel.name));
}

void restore(const StoredSettings& stored, replication::LagThresholds& thresholds) {
    each_threshold(thresholds, restoring_from(stored));
}

} // namespace relaylens::history
