#include "models/mysql/probe/poller.h"

#include "models/topology/error_text.h"

#include <errmsg.h>

#include <algorithm>
#include <utility>

namespace relaylens::mysql {
namespace {

using namespace std::chrono_literals;
using replication::Privilege;

constexpr Duration settings_period = 5s;
/// The server opens every file to list them.
constexpr Duration binlog_list_period = 60s;
constexpr Duration grant_check_period = 10s;

/// Without its status a replica would pass for a source.
bool is_essential(const PollStatement& statement) {
    return statement.privilege.value_or(Privilege::ReplicaStatus) == Privilege::ReplicaStatus;
}

/// A full disk that holds up the replica's status may hold up commits too, which matters more.
/// It takes a new session, since the one that met the obstacle may be left waiting.
void require_no_stall(const ConnectionOptions& options, const std::stop_token& stop) {
    try {
        Connection connection(options, stop);
        connection.query(connection.dialect().queries.binlog_status, OnWarning::Ignore);
    } catch (const ServerError& error) {
        if (!error.access_denied())
            throw;
    }
}

} // namespace

Poller::Poller(const ConnectionOptions& options, std::stop_token stop)
    : options_(options), stop_(std::move(stop)) {
    connect();
}

void Poller::connect() {
    connection_.emplace(options_, stop_);
    if (!answers_.settings)
        answers_.settings =
            std::make_shared<const ServerSettings>(ServerSettings{.dialect = connection_->dialect()});
    ask(opening_statements());
}

std::shared_ptr<const ServerStatus> Poller::poll() {
    try {
        return poll_once();
    } catch (const ServerError& error) {
        if (error.code() != own_error::binlog_stalled)
            throw;
    }
    // That session is left waiting for the binlog. The next one sees it there, and asks for the rest.
    connect();
    return poll_once();
}

std::shared_ptr<const ServerStatus> Poller::poll_once() {
    // There a replica status that sticks would hold up other clients too, which is worth a round trip.
    if (is_replica_ && connection_->dialect().replica_status_blocks_show)
        connection_->read_stuck_threads();
    const auto stuck = connection_->stuck_threads();
    const auto now = instant_now();
    const PollExtras extras{.settings = now >= settings_due_,
                            .binlog_end = !stuck.binlog,
                            .binlog_list = !stuck.binlog && now >= settings_due_ && now >= binlog_list_due_,
                            .appliers = is_replica_};
    auto statements = poll_statements(answers_, extras);
    std::erase_if(statements, [&](const PollStatement& statement) {
        return !is_essential(statement) && stuck.statements.contains(statement.sql);
    });
    ask(std::move(statements));

    auto& status = answers_.status;
    status.settings = answers_.settings;
    status.binlog_stalled_for = stuck.binlog;
    status.transport = connection_->transport();
    status.semisync_replica = answers_.semisync_replica;
    for (const auto privilege : denied_)
        status.missing_grants[privilege] = grant_for(privilege, *status.settings);
    merge_dump_threads(answers_);

    is_replica_ = !status.channels.empty();
    if (extras.settings)
        settings_due_ = now + settings_period;
    if (extras.binlog_list)
        binlog_list_due_ = now + binlog_list_period;
    if (const auto& files = status.settings->binlogs;
        !files.empty() && files.back().name != status.binlog_end.file)
        binlog_list_due_ = now;
    return std::make_shared<const ServerStatus>(std::move(status));
}

bool Poller::is_worth_replacing() const {
    const bool blind =
        denied_.contains(Privilege::ReplicaStatus) || denied_.contains(Privilege::BinlogStatus);
    return blind && instant_now() > opened_ + grant_check_period;
}

void Poller::ask(std::vector<PollStatement> statements) {
    while (true) {
        leave_out_refused(statements);
        std::string batch;
        for (const auto& statement : statements)
            batch += statement.sql + ';';
        try {
            answers_.status = {.sent = instant_now()};
            const auto results = connection_->query_all(batch, OnWarning::Ignore);
            answers_.status.received = instant_now();
            for (std::size_t index = 0; index < statements.size(); ++index) {
                if (statements[index].read)
                    statements[index].read(results.at(index), answers_);
            }
            return;
        } catch (const ServerError& error) {
            if (error.code() == own_error::still_stuck || error.code() == replication::relay_log_write_error)
                require_no_stall(options_, stop_);
            const bool garbled =
                error.code() == CR_MALFORMED_PACKET || error.code() == CR_COMMANDS_OUT_OF_SYNC;
            if (garbled && leave_out_replica_list(statements)) {
                connect();
                continue;
            }
            // The first error cancels the rest of a batch, and does not say which statement raised it.
            const auto known = refused_.size();
            if (!error.connection_lost())
                find_refused(statements);
            if (refused_.size() == known)
                throw;
        }
    }
}

/// MySQL 5.7 sends a row that is a column short for a reader without a UUID, such as MariaDB or a CDC tool.
bool Poller::leave_out_replica_list(const std::vector<PollStatement>& statements) {
    const auto list = std::ranges::find(statements, Privilege::ReplicaList, &PollStatement::privilege);
    return list != statements.end() && refused_.insert(list->sql).second;
}

void Poller::leave_out_refused(std::vector<PollStatement>& statements) const {
    for (auto& statement : statements) {
        if (statement.substitute && refused_.contains(statement.sql))
            statement = PollStatement(*statement.substitute);
    }
    std::erase_if(statements,
                  [&](const PollStatement& statement) { return refused_.contains(statement.sql); });
}

void Poller::find_refused(const std::vector<PollStatement>& statements) {
    for (const auto& statement : statements) {
        if (!statement.privilege)
            continue;
        try {
            connection_->query(statement.sql, OnWarning::Ignore);
        } catch (const ServerError& error) {
            if (error.connection_lost() || (is_essential(statement) && !error.access_denied()))
                throw;
            refused_.insert(statement.sql);
            if (error.access_denied())
                denied_.insert(*statement.privilege);
        }
    }
}

} // namespace relaylens::mysql
