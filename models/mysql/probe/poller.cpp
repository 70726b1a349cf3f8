#include "models/mysql/probe/poller.h"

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

} // namespace

Poller::Poller(const ConnectionOptions& options, std::stop_token stop)
    : options_(options), stop_(std::move(stop)) {
    connection_.emplace(options_, stop_);
    const auto& version = connection_->version();
    answers_.settings = std::make_shared<const ServerSettings>(
        ServerSettings{.version_number = version.number, .mariadb = version.mariadb});
    ask(opening_statements());
}

std::shared_ptr<const ServerStatus> Poller::poll() {
    const auto now = instant_now();
    const PollExtras extras{.settings = now >= settings_due_,
                            .binlog_list = now >= settings_due_ && now >= binlog_list_due_,
                            .appliers = is_replica_};
    ask(poll_statements(answers_, extras));

    auto& status = answers_.status;
    status.settings = answers_.settings;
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
            const auto results = connection_->query_all(batch);
            answers_.status.received = instant_now();
            for (std::size_t index = 0; index < statements.size(); ++index) {
                if (statements[index].read)
                    statements[index].read(results.at(index), answers_);
            }
            return;
        } catch (const ServerError& error) {
            const bool garbled =
                error.code() == CR_MALFORMED_PACKET || error.code() == CR_COMMANDS_OUT_OF_SYNC;
            if (garbled && leave_out_replica_list(statements)) {
                connection_.emplace(options_, stop_);
                ask(opening_statements());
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
            connection_->query(statement.sql);
        } catch (const ServerError& error) {
            // Without its status a replica would pass for a source, so only a denial is put up with.
            const bool essential = *statement.privilege == Privilege::ReplicaStatus;
            if (error.connection_lost() || (essential && !error.access_denied()))
                throw;
            refused_.insert(statement.sql);
            if (error.access_denied())
                denied_.insert(*statement.privilege);
        }
    }
}

} // namespace relaylens::mysql
