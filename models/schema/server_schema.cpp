#include "models/schema/server_schema.h"

#include "models/binlog/event_time.h"
#include "models/log/files/file_source.h"
#include "models/log/files/input_stream.h"
#include "models/log/files/log_file.h"
#include "models/log/server/binlog_reader.h"
#include "models/log/server/locate.h"
#include "models/mysql/schema_activity.h"
#include "models/schema/schema_history.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace relaylens::schema {
namespace {

using namespace std::chrono_literals;
using binlog::Table;
using binlog::Transaction;
using Effect = sql::SchemaChange::Effect;

constexpr auto pause_after_failure = 2s;
/// A server that has answered before gets this long to come back, as from a restart.
constexpr auto time_to_come_back = 10s;
constexpr auto retry_period = 500ms;
constexpr auto pause_after_unseen_table = 2s;
/// A table's build time and the times in a log are rounded to seconds, and not taken at once.
constexpr auto rounding = 2s;

LogPosition position_of(const Transaction& transaction) {
    return {transaction.file, transaction.position};
}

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

/// Empty if the account may not read binlogs.
std::optional<WallTime> creation_time_if_allowed(const mysql::ConnectionOptions& server,
                                                 const std::string& file, const std::stop_token& stop) {
    try {
        return log::creation_time(server, file, stop);
    } catch (const mysql::ServerError& error) {
        if (!error.access_denied())
            throw;
        return std::nullopt;
    }
}

struct LogHeader {
    std::uint32_t server_id = 0;
    WallTime created;
};

/// Empty unless just one of `logs` is that file, perhaps compressed.
std::optional<LogHeader> header_of(const std::string& file, std::vector<std::filesystem::path> logs,
                                   const std::stop_token& stop) {
    std::erase_if(logs, [&](const auto& log) {
        return (log.filename() != file && log.stem() != file) || log::is_pipe(log);
    });
    log::Block block;
    if (logs.size() != 1 || !log::open_files(logs)->read(block, stop))
        return std::nullopt;
    const binlog::Event format{.bytes = block.bytes.view()};
    return LogHeader{format.server_id(), binlog::header_time(format)};
}

/// Whether a server's binlog has that very transaction at that very place.
bool holds(const mysql::ConnectionOptions& server, const Transaction& transaction,
           const std::stop_token& stop) {
    try {
        log::BinlogReader reader(server, {position_of(transaction)}, stop);
        const auto* found = reader.next_event() ? reader.transaction() : nullptr;
        const auto traits = [](const Transaction& of) {
            return std::tie(of.position, of.server_id, of.gtid.id, of.time);
        };
        return found && traits(*found) == traits(transaction);
    } catch (const mysql::UnreadableLog&) {
        return false;
    }
}

class KeptConnection {
public:
    KeptConnection(mysql::ConnectionOptions server, std::stop_token stop)
        : server_(std::move(server)), stop_(std::move(stop)) {}

    /// Runs `work` on the kept connection, or on a new one if the server has closed that.
    template <typename Work>
    auto use(const Work& work) {
        try {
            if (connection_)
                return work(*connection_);
        } catch (const mysql::ServerError& error) {
            if (!error.connection_lost())
                throw;
        }
        connection_.emplace(server_, stop_);
        opened_at_ = std::chrono::steady_clock::now();
        return work(*connection_);
    }

    void close() { connection_.reset(); }
    /// Empty until a login has succeeded.
    const auto& opened_at() const { return opened_at_; }

private:
    mysql::ConnectionOptions server_;
    std::stop_token stop_;
    std::optional<mysql::Connection> connection_;
    std::optional<std::chrono::steady_clock::time_point> opened_at_;
};

/// Why a definition is not to be used.
class Outdated : public Error {
public:
    using Error::Error;
};

[[noreturn]] void throw_changed(const LoggedChange& logged, std::string_view where = {}) {
    throw Outdated(fmt::format("it was {} later, at {}{}",
                               logged.change.effect == Effect::Drops ? "dropped" : "altered",
                               logged.position.text(), where));
}

} // namespace

class ServerSchema::Lookup {
public:
    Lookup(SchemaRequest request, std::stop_token stop)
        : request_(std::move(request)), stop_(std::move(stop)), connection_(request_.server, stop_),
          history_(request_.server, max_alter_search_bytes, request_.on_search) {
        if (request_.log_server) {
            source_.emplace(*request_.log_server, stop_);
            source_history_.emplace(*request_.log_server, max_alter_search_bytes, request_.on_search);
        }
    }

    std::mutex mutex;

    template <typename Work>
    auto ask(const Work& work) {
        return connection_.use(work);
    }

    Answer find(const Table& table, const Transaction& transaction) {
        const auto began = std::chrono::steady_clock::now();
        if (failure_ && began < paused_until_)
            return *failure_;
        const bool may_wait = !failure_ && connection_.opened_at();
        while (true) {
            try {
                auto answer = find_once(table, transaction);
                failure_.reset();
                return answer;
            } catch (const mysql::ServerError& error) {
                const auto now = std::chrono::steady_clock::now();
                if (!may_wait || !error.connection_lost() || now > began + time_to_come_back) {
                    paused_until_ = now + pause_after_failure;
                    return failure_.emplace(unchecked(error, true));
                }
            }
            if (!sleep_for(retry_period, stop_))
                throw Cancelled();
        }
    }

    const mysql::ConnectionOptions& server() const { return request_.server; }

private:
    struct Described {
        std::optional<mysql::CatalogTable> table;
        /// Taken after `table`, so it includes whatever made the table what it is.
        std::shared_ptr<const mysql::SchemaActivity> activity;
        std::string grant; ///< Without a table, what may bring it into sight.
    };

    struct Neighbours {
        std::size_t asked = 0;
        std::optional<std::vector<std::string>> left;
    };

    static Answer unchecked(const Error& failure, bool transient) {
        return {.problem = fmt::format("its definition could not be checked: {}", failure.what()),
                .transient = transient};
    }

    /// Throws the ServerErrors that would meet any table alike.
    Answer find_once(const Table& table, const Transaction& transaction) {
        try {
            const auto& described = describe(table, transaction);
            if (!described.table)
                return {.problem =
                            fmt::format("{} has no such table, or this account may not SELECT from it ({})",
                                        request_.server.address(), described.grant)};
            if (!request_.trusted)
                check(table, transaction, described);
            return {.definition = described.table->definition};
        } catch (const Outdated& reason) {
            return {.problem = reason.what()};
        } catch (const mysql::ServerError& failure) {
            if (!failure.access_denied())
                throw;
            return unchecked(failure, false);
        } catch (const Error& failure) {
            return unchecked(failure, false);
        }
    }

    bool log_is_its_own() const { return request_.log_files.empty() && !request_.log_server; }

    std::shared_ptr<const mysql::SchemaActivity> activity_of(mysql::Connection& connection) const {
        const bool needs_binlogs = !request_.trusted || log_is_its_own();
        return std::make_shared<const mysql::SchemaActivity>(mysql::schema_activity(
            connection, needs_binlogs ? mysql::Binlogs::Listed : mysql::Binlogs::Omitted));
    }

    /// The GRANT may have been given by now, and one on *.* reaches only new connections.
    void forget_unseen_tables() {
        const auto& opened_at = connection_.opened_at();
        if (!opened_at || std::chrono::steady_clock::now() < *opened_at + pause_after_unseen_table)
            return;
        std::erase_if(described_, [](const auto& entry) { return !entry.second.table; });
        connection_.close();
    }

    const Described& describe(const Table& table, const Transaction& transaction) {
        if (const auto known = described_.find({table.schema, table.name});
            known != described_.end() && known->second.activity && !known->second.table)
            forget_unseen_tables();
        auto& described = described_[{table.schema, table.name}];
        const auto covers = [&](const mysql::SchemaActivity& activity) {
            if (log_is_its_own() && !activity.binlogs.empty())
                return position_of(transaction) <
                       LogPosition{activity.binlogs.back().name, activity.binlogs.back().size};
            return activity.has_executed(transaction.gtid.id).value_or(true) &&
                   transaction.time + rounding < activity.now;
        };
        if (!described.activity)
            describe_ahead(table);
        if (!described.activity || !covers(*described.activity)) {
            described = ask([&](mysql::Connection& connection) {
                Described fresh{mysql::describe_table(connection, table.schema, table.name),
                                activity_of(connection)};
                if (!fresh.table)
                    fresh.grant = mysql::grant_to_see(connection, table.schema);
                return fresh;
            });
        }
        return described;
    }

    /// A log that has named many tables of a schema will name more, and a server describes a hundred at once
    /// in the time of a few one by one. The more were wanted so far, the more are taken along.
    void describe_ahead(const Table& table) {
        constexpr std::size_t taken_singly = 8, along_for_each = 4, max_along = 250;
        Neighbours& neighbours = neighbours_[table.schema];
        if (++neighbours.asked <= taken_singly)
            return;
        if (!neighbours.left)
            neighbours.left = ask(
                [&](mysql::Connection& connection) { return mysql::list_tables(connection, table.schema); });
        std::vector<std::string> names{table.name};
        for (auto& left = *neighbours.left;
             !left.empty() && names.size() < std::min(along_for_each * neighbours.asked, max_along);
             left.pop_back()) {
            if (!described_.contains({table.schema, left.back()}))
                names.push_back(std::move(left.back()));
        }
        if (names.size() == 1)
            return;
        try {
            ask([&](mysql::Connection& connection) {
                const auto tables = mysql::describe_tables(connection, table.schema, names);
                const auto activity = activity_of(connection);
                for (const auto& [name, found] : tables)
                    described_[{table.schema, name}] = {found, activity};
            });
        } catch (const mysql::ServerError& error) {
            // Any other fault may be a neighbour's, such as a broken view.
            if (error.connection_lost())
                throw;
        }
    }

    /// Throws Outdated unless the definition is the one that `transaction` saw.
    void check(const Table& table, const Transaction& transaction, const Described& described) {
        const auto& activity = *described.activity;
        if (log_is_its_own() && activity.binlogs.empty())
            throw Error(activity.binlog_problem);
        if (log_is_its_own() || is_its_own_file(transaction, activity))
            check_own_log(table, transaction, described);
        else
            check_other_log(table, transaction, described);
    }

    bool may_search(const mysql::SchemaActivity& activity) {
        if (activity.binlogs.empty())
            return false;
        if (!log_begins_)
            log_begins_ = creation_time_if_allowed(request_.server, activity.binlogs.front().name, stop_);
        return log_begins_->has_value();
    }

    bool is_its_own_file(const Transaction& transaction, const mysql::SchemaActivity& activity) {
        if (!own_files_.contains(transaction.file))
            own_files_.emplace(transaction.file, may_search(activity) && finds_file(transaction, activity));
        return own_files_.at(transaction.file);
    }

    /// A dump takes a login. So one answers for all that comes from one server, and for all files that were
    /// written under this server's id since its log began.
    bool finds_file(const Transaction& transaction, const mysql::SchemaActivity& activity) {
        const auto listed = std::ranges::find(activity.binlogs, transaction.file, &mysql::LogFile::name);
        if (listed == activity.binlogs.end() || listed->size <= transaction.position)
            return false;
        if (!request_.log_server) {
            if (logs_.empty())
                logs_ = log::list_logs(request_.log_files);
            const auto header = header_of(transaction.file, logs_, stop_);
            if (!header)
                return holds(request_.server, transaction, stop_);
            if (header->server_id != activity.server_id || header->created < **log_begins_)
                return false;
        }
        if (!holds_log_)
            holds_log_ = holds(request_.server, transaction, stop_);
        return *holds_log_;
    }

    /// The time after which nothing can have outdated the definition, if known. This often spares reading
    /// any log.
    static std::optional<WallTime> search_horizon(const Transaction& transaction,
                                                  const Described& described) {
        const auto& unaltered_since = described.activity->unaltered_since;
        const auto& built_at = described.table->built_at;
        if (!unaltered_since || !built_at || transaction.time > described.activity->now + rounding)
            return std::nullopt;
        return std::max(*unaltered_since, *built_at) + rounding;
    }

    void check_own_log(const Table& table, const Transaction& transaction, const Described& described) {
        const auto horizon = search_horizon(transaction, described);
        if (horizon && *horizon < transaction.time)
            return;
        const auto& files = described.activity->binlogs;
        history_.cover(position_of(transaction), files, horizon, stop_);
        require_no_later_change(table, transaction);
        if (built_unseen(table, transaction, described)) {
            // Logged times may be false, as after SET TIMESTAMP, so look everywhere that they could hide it.
            history_.cover({transaction.file, mysql::first_event_offset}, files, std::nullopt, stop_);
            require_no_later_change(table, transaction);
            require_seen_built(table, transaction, described);
        }
    }

    void require_no_later_change(const Table& table, const Transaction& transaction) const {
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
    void check_other_log(const Table& table, const Transaction& transaction, const Described& described) {
        const auto& activity = *described.activity;
        const bool related = activity.shares_history(transaction);
        const auto address = request_.server.address();
        const auto beside = changes_beside(table, transaction);
        for (const auto& [logged, later] : beside) {
            const auto executed = related ? activity.has_executed(logged.gtid) : std::nullopt;
            if (later && executed.value_or(true))
                throw_changed(logged);
            if (!later && !executed.value_or(true))
                throw Outdated(fmt::format("{} has not yet applied the change to it at {}", address,
                                           logged.position.text()));
        }
        if (related && activity.has_executed(transaction.gtid.id) == false)
            return;

        const auto horizon = search_horizon(transaction, described);
        if (may_search(activity) && !(horizon && *horizon < transaction.time)) {
            history_.cover(start_of_search(transaction.time - rounding), activity.binlogs, horizon, stop_);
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
            require_seen_built(table, transaction, described);
    }

    LogPosition start_of_search(WallTime time) {
        if (!located_ || time < located_->first)
            located_.emplace(time, log::locate_file(request_.server, time, stop_));
        return located_->second;
    }

    struct Sighting {
        LoggedChange logged;
        bool later = false;
    };

    /// What outdates the table in the log that the transaction comes from.
    std::vector<Sighting> changes_beside(const Table& table, const Transaction& transaction) {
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

    static bool outdates(const LoggedChange& logged, const Table& table) {
        return logged.change.effect != Effect::Keeps && logged.change.concerns(table.schema, table.name);
    }

    /// Whether the table was built after the transaction, by a statement that no log at hand shows.
    bool built_unseen(const Table& table, const Transaction& transaction, const Described& described) const {
        const auto& built_at = described.table->built_at;
        const auto built_it = [&](const LoggedChange& logged) {
            return logged.change.concerns(table.schema, table.name) && logged.begun <= *built_at + rounding &&
                   logged.done_here + rounding >= *built_at;
        };
        return built_at && *built_at > transaction.time + rounding / 2 &&
               std::ranges::none_of(history_.changes(), built_it) &&
               !(file_history_ && std::ranges::any_of(file_history_->changes(), built_it));
    }

    void require_seen_built(const Table& table, const Transaction& transaction,
                            const Described& described) const {
        if (built_unseen(table, transaction, described))
            throw Outdated(fmt::format("{} created or altered it later, at {}, and no log at hand shows how",
                                       request_.server.address(), format_iso(*described.table->built_at)));
    }

    SchemaRequest request_;
    std::stop_token stop_;
    KeptConnection connection_;
    std::optional<KeptConnection> source_;
    std::optional<Answer> failure_; ///< Until the server answers again.
    std::chrono::steady_clock::time_point paused_until_;
    std::map<std::pair<std::string, std::string>, Described> described_;
    std::map<std::string, Neighbours> neighbours_; ///< By schema.
    /// When its oldest binlog was created. The inner one is empty if the account may not read binlogs.
    std::optional<std::optional<WallTime>> log_begins_;
    std::vector<std::filesystem::path> logs_;
    std::optional<bool> holds_log_;
    std::map<std::string, bool> own_files_;
    std::optional<std::pair<WallTime, LogPosition>> located_;
    ServerHistory history_;
    std::optional<ServerHistory> source_history_;
    std::optional<FileHistory> file_history_;
};

ServerSchema::ServerSchema(SchemaRequest request, std::stop_token stop)
    : lookup_(std::make_unique<Lookup>(std::move(request), std::move(stop))) {}

ServerSchema::~ServerSchema() = default;

void ServerSchema::connect() {
    const std::scoped_lock lock(lookup_->mutex);
    lookup_->ask([](mysql::Connection&) {});
}

binlog::DefinitionSource::Answer ServerSchema::find(const Table& table, const Transaction& transaction) {
    const std::scoped_lock lock(lookup_->mutex);
    return lookup_->find(table, transaction);
}

const mysql::ConnectionOptions& ServerSchema::server() const {
    return lookup_->server();
}

} // namespace relaylens::schema
