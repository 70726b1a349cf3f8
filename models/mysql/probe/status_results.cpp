#include "models/mysql/probe/status_results.h"

#include <algorithm>
#include <utility>

#include "models/mysql/binlog_files.h"
#include "models/mysql/cells.h"
#include "models/mysql/stuck_threads.h"
#include "models/sql/credentials.h"

namespace relaylens::mysql {
namespace {

using namespace replication;

/// The error of a worker that waited to commit after one that failed. The status may report it for the cause.
constexpr unsigned worker_gave_up = 3030;

template <typename Number>
Number number_of(std::string_view text) {
    return parse_number<Number>(text).value_or(0);
}

/// Reads UNIX_TIMESTAMP() with six decimals, which is 0 for a timestamp that is not set.
std::optional<WallTime> time_of(const Cell& cell) {
    std::string digits(text_in(cell));
    std::erase(digits, '.');
    const auto microseconds = number_of<std::int64_t>(digits);
    return microseconds > 0 ? std::optional(WallTime(Duration(microseconds))) : std::nullopt;
}

/// One row, with columns asked for by their names in MySQL 8.4.
class Fields {
public:
    Fields(const Result& result, const Row& row) : result_(result), row_(row) {}

    const Cell& cell(std::string_view column) const {
        const auto& found = result_.cell(row_, column);
        if (found)
            return found;
        std::string older(column);
        for (const auto& [now, before] : {std::pair("Source", "Master"), std::pair("Replica_", "Slave_")}) {
            if (const auto at = older.find(now); at != std::string::npos)
                older.replace(at, std::string_view(now).size(), before);
        }
        return older == column ? found : result_.cell(row_, older);
    }
    std::string text(std::string_view column) const { return std::string(text_in(cell(column))); }
    template <typename Number>
    Number number(std::string_view column) const {
        return number_in<Number>(cell(column));
    }
    std::optional<gtid::Uuid> uuid(std::string_view column) const {
        return gtid::Uuid::parse(text_in(cell(column)));
    }

private:
    const Result& result_;
    const Row& row_;
};

/// The answer to SHOW VARIABLES or SHOW STATUS.
class NamedValues {
public:
    explicit NamedValues(const Result& result) {
        for (const auto& row : result.rows)
            values_[lowercase(text_in(row.at(0)))] = text_in(row.at(1));
    }

    /// Empty if the server has no such name.
    std::string_view operator[](const std::string& name) const {
        const auto found = values_.find(name);
        return found == values_.end() ? std::string_view() : found->second;
    }
    bool on(const std::string& name) const { return (*this)[name] == "ON"; }

private:
    std::map<std::string, std::string_view> values_;
};

/// Snapshots share the settings, so a change makes a copy.
ServerSettings& changed_settings(Answers& answers) {
    const auto copy = std::make_shared<ServerSettings>(*answers.settings);
    answers.settings = copy;
    return *copy;
}

std::optional<Duration> binlog_retention(const NamedValues& variables) {
    auto seconds = number_of<double>(variables["binlog_expire_logs_seconds"]);
    if (seconds == 0)
        seconds = number_of<double>(variables["expire_logs_days"]) * 86'400;
    if (seconds == 0 || variables["binlog_expire_logs_auto_purge"] == "OFF")
        return std::nullopt;
    return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

/// `gtid_owned` reads "uuid:7#41:8#42", each number followed by the thread that owns it. The next UUID can
/// follow that thread's id with nothing between them.
gtid::GtidSet parse_owned(std::string_view text) {
    constexpr std::size_t uuid_length = 36;
    std::string set;
    bool in_thread_id = false;
    for (; !text.empty(); text.remove_prefix(1)) {
        const char character = text.front();
        const bool begins_uuid = text.size() > uuid_length && text[uuid_length] == ':' &&
                                 gtid::Uuid::parse(text.substr(0, uuid_length));
        if (begins_uuid)
            set += ',';
        in_thread_id =
            character == '#' || (in_thread_id && !begins_uuid && character >= '0' && character <= '9');
        if (!in_thread_id)
            set += character;
    }
    return gtid::GtidSet::parse(set);
}

/// The error of a row quotes only values, and has its place in the log after them.
ThreadError applier_error(unsigned code, std::string_view message) {
    return {code, message.contains("Query:") ? sql::without_credentials(message) : std::string(message)};
}

ThreadState thread_state(std::string_view running, const ThreadError& error) {
    if (running == "Yes")
        return ThreadState::Running;
    if (running == "No")
        return error.code != 0 ? ThreadState::Error : ThreadState::Stopped;
    return ThreadState::Connecting;
}

std::string filters_of(const Fields& fields) {
    std::string filters;
    for (const auto* column :
         {"Replicate_Do_DB", "Replicate_Ignore_DB", "Replicate_Do_Table", "Replicate_Ignore_Table",
          "Replicate_Wild_Do_Table", "Replicate_Wild_Ignore_Table", "Replicate_Ignore_Server_Ids",
          "Replicate_Rewrite_DB", "Replicate_Do_Domain_Ids", "Replicate_Ignore_Domain_Ids"}) {
        if (const auto value = fields.text(column); !value.empty())
            filters += (filters.empty() ? "" : " ") + (column + ('=' + value));
    }
    return filters;
}

ChannelStatus read_channel(const Fields& fields, const Dialect& dialect) {
    ChannelStatus channel{
        .name = fields.text(dialect.has_connection_names ? "Connection_name" : "Channel_Name"),
        .source_host = fields.text("Source_Host"),
        .source_port = fields.number<std::uint16_t>("Source_Port"),
        .source_uuid = fields.uuid("Source_UUID"),
        .source_server_id = fields.number<std::uint32_t>("Source_Server_Id"),
        .source_user = fields.text("Source_User"),
        .receiver_error = {fields.number<unsigned>("Last_IO_Errno"), fields.text("Last_IO_Error")},
        .applier_error =
            applier_error(fields.number<unsigned>("Last_SQL_Errno"), fields.text("Last_SQL_Error")),
        .receiver_activity = fields.text("Replica_IO_State"),
        .applier_activity = fields.text("Replica_SQL_Running_State"),
        .seconds_behind_source = parse_number<std::int64_t>(fields.text("Seconds_Behind_Source")),
        .configured_delay = std::chrono::seconds(fields.number<std::int64_t>("SQL_Delay")),
        .auto_position = dialect.gtids == GtidKind::Domain ? fields.text("Using_Gtid") != "No"
                                                           : fields.text("Auto_Position") == "1",
        .encrypted = fields.text("Source_SSL_Allowed") == "Yes",
        .filters = filters_of(fields),
        .received = {fields.text("Source_Log_File"), fields.number<std::uint64_t>("Read_Source_Log_Pos")},
        .applied = {fields.text("Relay_Source_Log_File"),
                    fields.number<std::uint64_t>("Exec_Source_Log_Pos")},
        .retrieved = gtid::GtidSet::parse(fields.text("Retrieved_Gtid_Set")),
        .mariadb_retrieved = gtid::MariadbPosition::parse(fields.text("Gtid_IO_Pos"))};
    channel.receiver = thread_state(fields.text("Replica_IO_Running"), channel.receiver_error);
    channel.applier = thread_state(fields.text("Replica_SQL_Running"), channel.applier_error);
    return channel;
}

ChannelStatus* channel_named(const Cell& name, ServerStatus& status) {
    if (name == "group_replication_applier")
        return &status.group_replication_applier;
    const auto found = std::ranges::find(status.channels, text_in(name), &ChannelStatus::name);
    return found == status.channels.end() ? nullptr : &*found;
}

/// `cells` are a GTID, its original and its immediate commit time, and so on.
void add_commits(std::span<const Cell> cells, ChannelStatus& channel) {
    for (; cells.size() >= 3; cells = cells.subspan(3)) {
        const auto text = text_in(cells[0]);
        if (!text.contains(':')) // none, or ANONYMOUS
            continue;
        const auto set = gtid::GtidSet::parse(text);
        for (const auto& [origin, intervals] : set.entries())
            channel.commits.push_back(
                {{origin, intervals.front().first}, time_of(cells[1]), time_of(cells[2])});
    }
}

} // namespace

void read_account(const Result& result, Answers& answers) {
    answers.user = user_of(text_in(result.cell(result.rows.at(0), "login")));
    auto& settings = changed_settings(answers);
    settings.account = text_in(result.rows.at(0).at(0));
    settings.started = time_of(result.rows.at(0).at(1)).value_or(WallTime());
}

void read_uptime(const Result& result, Answers& answers) {
    changed_settings(answers).started -=
        std::chrono::seconds(number_of<std::int64_t>(NamedValues(result)["uptime"]));
}

void read_variables(const Result& result, Answers& answers) {
    const NamedValues variables(result);
    auto& settings = changed_settings(answers);
    // A plugin's variables go when it is uninstalled. The binlog's filters are no variables, and stay.
    std::erase_if(settings.variables, [](const auto& entry) { return !entry.first.ends_with("_db"); });
    for (const auto& row : result.rows)
        settings.variables.emplace(lowercase(text_in(row.at(0))), text_in(row.at(1)));
    settings.version = variables["version"];
    settings.hostname = variables["hostname"];
    settings.port = number_of<std::uint16_t>(variables["port"]);
    settings.datadir = variables["datadir"];
    settings.log_bin = variables.on("log_bin");
    settings.log_replica_updates = variables.on("log_slave_updates") || variables.on("log_replica_updates");
    settings.binlog_row_image = variables["binlog_row_image"];
    settings.binlog_retention = binlog_retention(variables);
    settings.group_name = gtid::Uuid::parse(variables["group_replication_group_name"]);
    settings.semisync_wanted_replicas =
        std::max({1U, number_of<unsigned>(variables["rpl_semi_sync_source_wait_for_replica_count"]),
                  number_of<unsigned>(variables["rpl_semi_sync_master_wait_for_slave_count"])});
    settings.applier_workers = std::max(number_of<unsigned>(variables["replica_parallel_workers"]),
                                        number_of<unsigned>(variables["slave_parallel_workers"]));
    answers.semisync_replica =
        variables.on("rpl_semi_sync_replica_enabled") || variables.on("rpl_semi_sync_slave_enabled");
    answers.performance_schema = variables.on("performance_schema");
    answers.semisync_word = variables.on("rpl_semi_sync_source_enabled")   ? "source"
                            : variables.on("rpl_semi_sync_master_enabled") ? "master"
                                                                           : "";
}

void read_binlog_list(const Result& result, Answers& answers) {
    changed_settings(answers).binlogs = binlogs_in(result);
}

void read_progress(const Result& result, Answers& answers) {
    const Fields fields(result, result.rows.at(0));
    auto& status = answers.status;
    status.server_time = time_of(fields.cell("now")).value_or(WallTime());
    status.server_id = fields.number<std::uint32_t>("id");
    status.uuid = fields.uuid("uuid");
    status.read_only = fields.text("read_only") != "0" && fields.text("read_only") != "OFF";
    status.super_read_only = fields.text("super_read_only") == "1";
    status.owned = parse_owned(fields.text("owned"));
    status.executed = gtid::GtidSet::parse(fields.text("executed"));
    status.purged = gtid::GtidSet::parse(fields.text("purged"));
    status.mariadb_logged = gtid::MariadbPosition::parse(fields.text("logged"));
    status.mariadb_replicated = gtid::MariadbPosition::parse(fields.text("replicated"));
    status.mariadb_state = gtid::MariadbPosition::parse(fields.text("state"));
    if (fields.text("format") != answers.settings->binlog_format ||
        fields.text("gtid_mode") != answers.settings->gtid_mode) {
        auto& settings = changed_settings(answers);
        settings.binlog_format = fields.text("format");
        settings.gtid_mode = fields.text("gtid_mode");
    }
}

void read_anonymous_transactions(const Result& result, Answers& answers) {
    answers.status.anonymous_transactions =
        parse_number<std::uint64_t>(NamedValues(result)["ongoing_anonymous_transaction_count"]);
}

void read_binlog_end(const Result& result, Answers& answers) {
    for (const auto& row : result.rows) {
        answers.status.binlog_end = {std::string(text_in(row.at(0))), number_in(row.at(1))};
        for (const auto* filter : {"binlog_do_db", "binlog_ignore_db"}) {
            const auto schemas = text_in(result.cell(row, filter));
            if (!schemas.empty() && !answers.settings->variables.contains(filter))
                changed_settings(answers).variables.emplace(filter, schemas);
        }
    }
}

void read_channels(const Result& result, Answers& answers) {
    for (const auto& row : result.rows) {
        auto channel = read_channel({result, row}, answers.settings->dialect);
        if (!channel.name.starts_with("group_replication_"))
            answers.status.channels.push_back(std::move(channel));
    }
}

void read_workers(const Result& result, Answers& answers) {
    for (const auto& row : result.rows) {
        if (auto* channel = channel_named(row.at(0), answers.status)) {
            const auto gtid = text_in(row.at(3));
            channel->workers.push_back({std::string(gtid.contains(':') ? gtid : ""),
                                        applier_error(number_in<unsigned>(row[1]), text_in(row[2]))});
            if (const auto& error = channel->workers.back().error;
                channel->applier_error.code == worker_gave_up && error.code != 0)
                channel->applier_error = error;
            if (row.size() > 5) {
                channel->workers.back().original_commit = time_of(row[4]);
                channel->workers.back().immediate_commit = time_of(row[5]);
                channel->workers.back().last_applied_commit = time_of(row.at(8));
            }
            add_commits(std::span(row).subspan(3), *channel);
        }
    }
}

void read_assigning_channels(const Result& result, Answers& answers) {
    for (const auto& row : result.rows) {
        if (auto* channel = channel_named(row.at(0), answers.status))
            channel->assigns_gtids = row.at(1) != "OFF";
    }
}

void read_commits(const Result& result, Answers& answers) {
    for (const auto& row : result.rows) {
        if (auto* channel = channel_named(row.at(0), answers.status))
            add_commits(std::span(row).subspan(1), *channel);
    }
}

void read_last_queued(const Result& result, Answers& answers) {
    read_commits(result, answers);
    for (const auto& row : result.rows) {
        if (auto* channel = channel_named(row.at(0), answers.status)) {
            channel->last_queued_commit = time_of(row.at(3));
            channel->last_queued_arrival = time_of(row.at(4));
        }
    }
}

void read_dump_threads(const Result& result, Answers& answers) {
    answers.dump_threads.clear();
    answers.dump_threads_name_replicas = result.columns.size() > 2;
    for (const auto& row : result.rows) {
        const Fields fields(result, row);
        auto host = fields.text("host");
        if (!answers.dump_threads_name_replicas) // the process list adds the peer's port
            host.resize(std::min(host.size(), host.rfind(':')));
        answers.dump_threads.push_back({fields.text("user"), std::move(host), fields.uuid("uuid")});
    }
}

void read_process_list(const Result& result, Answers& answers) {
    Result dumps{.columns = {"user", "host"}};
    for (const auto& row : result.rows) {
        // Here only the user name tells our own streams from other readers.
        if (const auto& user = result.cell(row, "User");
            text_in(result.cell(row, "Command")).starts_with("Binlog Dump") && user != answers.user)
            dumps.rows.push_back({user, result.cell(row, "Host")});
    }
    read_dump_threads(dumps, answers);
}

void read_replica_list(const Result& result, Answers& answers) {
    for (const auto& row : result.rows) {
        const Fields fields(result, row);
        answers.status.readers.push_back({fields.text("Host"), fields.number<std::uint16_t>("Port"),
                                          fields.number<std::uint32_t>("Server_Id"),
                                          fields.uuid("Replica_UUID")});
    }
}

void read_semisync_status(const Result& result, Answers& answers) {
    const NamedValues values(result);
    const auto prefix = "rpl_semi_sync_" + answers.semisync_word;
    if (const auto clients = parse_number<unsigned>(values[prefix + "_clients"]))
        answers.status.semisync_source = {values.on(prefix + "_status"), *clients};
}

void read_semisync_enabled(const Result& result, Answers& answers) {
    if (result.rows.at(0).at(0) != "1")
        answers.status.semisync_source.reset();
}

void read_group_members(const Result& result, Answers& answers) {
    for (const auto& row : result.rows) {
        const Fields fields(result, row);
        // A member that has not joined since it started has a row without an id.
        const auto uuid = fields.text("member_id").empty() ? answers.status.uuid : fields.uuid("member_id");
        if (uuid)
            answers.status.group.push_back({*uuid, fields.text("member_host"),
                                            fields.number<std::uint16_t>("member_port"),
                                            fields.text("member_state"), fields.text("is_primary") == "1"});
    }
}

void merge_dump_threads(Answers& answers) {
    auto& readers = answers.status.readers;
    const auto& threads = answers.dump_threads;
    // Every MySQL replica has a UUID. What registers without one is a tool, and has its thread to show it.
    if (answers.settings->dialect.has_server_uuid)
        std::erase_if(readers, [](const ListedReader& reader) { return !reader.uuid; });
    const bool one_host = std::ranges::all_of(
        threads, [&](const DumpThread& thread) { return thread.host == threads.front().host; });
    for (auto& reader : readers) {
        const auto own = std::ranges::find_if(threads, [&](const DumpThread& thread) {
            return answers.dump_threads_name_replicas ? thread.uuid == reader.uuid : one_host;
        });
        if (own != threads.end() && reader.host.empty())
            reader.host = own->host;
    }
    const bool all_are_listed =
        threads.size() <= readers.size() || answers.status.missing_grants.contains(Privilege::ReplicaList);
    if (!answers.dump_threads_name_replicas && all_are_listed)
        return;
    for (const auto& thread : threads) {
        if (!thread.uuid)
            readers.push_back({.host = thread.host, .user = thread.user});
    }
}

} // namespace relaylens::mysql
