#include "models/mysql/connection.h"

#include "models/mysql/cells.h"
#include "models/mysql/login.h"
#include "models/mysql/refused_logins.h"
#include "models/mysql/session_settings.h"
#include "models/platform/io/sockets.h"

#include <fmt/format.h>
#include <mysql.h>
#include <mysqld_error.h>

#include <algorithm>
#include <span>
#include <thread>

namespace relaylens::mysql {
namespace {

using namespace std::chrono_literals;

/// After this much silence, a second session looks whether it is a log that keeps us waiting.
constexpr Duration stall_suspected_after = 1500ms;
constexpr Duration stall_look_period = 250ms;

/// They are about the wording of a statement, or about a view, which has no rows in a binlog.
constexpr auto harmless_warnings = std::to_array<unsigned>(
    {ER_WARN_DEPRECATED_SYNTAX, ER_WARN_DEPRECATED_SYNTAX_NO_REPLACEMENT, ER_VIEW_INVALID, ER_NO_SUCH_USER});

Result copy_result(MYSQL_RES* stored) {
    Result result;
    for (const auto& field : std::span(mysql_fetch_fields(stored), mysql_num_fields(stored)))
        result.columns.emplace_back(field.name, field.name_length);
    while (MYSQL_ROW cells = mysql_fetch_row(stored)) {
        const auto* lengths = mysql_fetch_lengths(stored);
        auto& row = result.rows.emplace_back(result.columns.size());
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (cells[i])
                row[i].emplace(cells[i], lengths[i]);
        }
    }
    return result;
}

} // namespace

Connection::Connection(const ConnectionOptions& options, std::stop_token stop)
    : options_(with_password(options, stop)), address_(options.address()), stop_(std::move(stop)) {
    if (options_.unguarded)
        open();
    else
        unless_refused(options_, stop_, [this] { open(); });
}

Connection::~Connection() = default;

void Connection::open() {
    Login login;
    log_.start();
    try {
        login = log_in(options_, stop_);
    } catch (const ServerError& error) {
        log_.refused(error);
        throw;
    }
    tunnel_ = std::move(login.tunnel);
    handle_ = std::move(login.handle);
    transport_ = std::move(login.transport);
    log_.opened(mysql_thread_id(handle()), options_.user, transport_);
    socket_ = UniqueFd::duplicate(handle_->net.fd);
    interrupt_.emplace(stop_, [this] { interrupt(); });
    // The hint stands in for the session's limit, which cannot be set before the dialect is known.
    const auto identify = fmt::format("SELECT /*+ MAX_EXECUTION_TIME(60000) */ USER(), @@global.version, {}",
                                      replication::dialect_name_sql());
    const auto first = send(options_.unguarded ? "SET NAMES utf8mb4;" + identify
                                               : fmt::format("{};SHOW PROCESSLIST;{}",
                                                             first_session_settings(options_), identify));
    const auto& identity = first.back().rows.at(0);
    user_ = user_of(text_in(identity.at(0)));
    dialect_ = replication::dialect_for(text_in(identity.at(1)), text_in(identity.at(2)));
    if (options_.unguarded)
        return;
    take_process_list(first.at(first.size() - 2));
    if (dialect_.replica_status_blocks_show && stuck_.replica_status && stuck_.relay_log)
        throw relay_log_full(address_);
    const auto show = statement_timeout_setting(dialect_, options_) + ';' + show_session_settings();
    require_not_stuck(show);
    if (const auto further = further_session_settings(send(show).back()); !further.empty())
        send(further);
}

void Connection::interrupt() const {
    shut_down(socket_);
}

std::vector<Result> Connection::query_all(std::string_view sql, OnWarning on_warning) {
    if (options_.unguarded)
        return send(sql);
    require_not_stuck(sql);
    const bool may_stall = has_statement(sql, dialect_.queries.binlog_status) ||
                           has_statement(sql, dialect_.queries.replica_status);
    auto results = may_stall ? send_watching_for_stall(sql) : send(sql);
    if (on_warning == OnWarning::Throw)
        require_no_warning(results);
    return results;
}

void Connection::read_stuck_threads() {
    take_process_list(send("SHOW PROCESSLIST").back());
}

void Connection::take_process_list(const Result& process_list) {
    stuck_ = StuckThreads::from(process_list, user_, options_.read_timeout);
    // Not at first, since others' statements can be of any size.
    if (stuck_.may_be_cut())
        stuck_ = StuckThreads::from(send("SHOW FULL PROCESSLIST").back(), user_, options_.read_timeout);
}

const StuckThreads& Connection::stuck_threads() {
    if (stuck_.any())
        read_stuck_threads();
    return stuck_;
}

std::optional<ServerError> Connection::obstacle_to(std::string_view sql) const {
    if (stuck_.binlog && has_statement(sql, dialect_.queries.binlog_status))
        return binlog_stalled(address_);
    if (const auto status = dialect_.queries.replica_status; has_statement(sql, status)) {
        if (stuck_.relay_log)
            return relay_log_full(address_);
        if (stuck_.replica_status)
            return still_stuck(address_, status);
    }
    for (const auto& statement : stuck_.statements) {
        if (has_statement(sql, statement))
            return still_stuck(address_, statement.starts_with("SHOW")
                                             ? statement.substr(0, statement.find(" WHERE "))
                                             : "query");
    }
    return std::nullopt;
}

void Connection::require_not_stuck(std::string_view sql) {
    if (!obstacle_to(sql))
        return;
    read_stuck_threads();
    if (const auto error = obstacle_to(sql))
        throw ServerError(*error);
}

void Connection::require_no_stuck_dump() {
    if (stuck_.dump && stuck_threads().dump)
        throw stuck_.binlog ? binlog_stalled(address_) : still_stuck(address_, "binlog dump");
}

std::vector<Result> Connection::send_watching_for_stall(std::string_view sql) {
    std::optional<ServerError> stall;
    try {
        const std::jthread watchdog([&](const std::stop_token& answered) {
            try {
                if (!sleep_for(stall_suspected_after, answered))
                    return;
                Connection second(options_, answered);
                while (!second.obstacle_to(sql) && sleep_for(stall_look_period, answered))
                    second.read_stuck_threads();
                stall = second.obstacle_to(sql);
                if (stall)
                    interrupt();
            } catch (const std::exception&) {
                return; // The first session's own timeout then decides.
            }
        });
        return send(sql);
    } catch (const ServerError&) {
        if (stall)
            throw ServerError(*stall);
        throw;
    }
}

void Connection::require_no_warning(const std::vector<Result>& results) {
    const auto warned = std::ranges::find_if(
        results, [](const Result& result) { return result.warnings > 0 && !result.columns.empty(); });
    if (warned == results.end())
        return;
    std::string reason = "it came with a warning";
    // The server keeps the warnings of the last statement only.
    if (&*warned == &results.back()) {
        auto warnings = std::move(send("SHOW WARNINGS").back().rows);
        const auto harmless = std::erase_if(warnings, [](const Row& warning) {
            return std::ranges::contains(harmless_warnings, number_in<unsigned>(warning.at(1)));
        });
        if (warnings.empty() && harmless >= warned->warnings)
            return;
        // Its text may quote a value from a row.
        if (!warnings.empty())
            reason = fmt::format("it came with warning {}", text_in(warnings.front().at(1)));
    }
    throw ServerError(
        own_error::incomplete_answer,
        fmt::format("An answer of {} may be incomplete, and is not used: {}", address_, reason));
}

std::vector<Result> Connection::send(std::string_view sql) {
    log_.start();
    std::vector<Result> results;
    // Negative after the last result, and positive after an error.
    int status = mysql_real_query(handle(), sql.begin(), sql.size()) == 0 ? 0 : 1;
    for (; status == 0; status = mysql_next_result(handle())) {
        const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> stored(mysql_store_result(handle()),
                                                                              mysql_free_result);
        if (!stored && mysql_field_count(handle()) != 0)
            break;
        results.push_back(stored ? copy_result(stored.get()) : Result());
        results.back().warnings = mysql_warning_count(handle());
    }
    if (status >= 0) {
        log_.failed(sql, mysql_errno(handle()));
        throw_last_error();
    }
    log_.answered(sql, results);
    return results;
}

Result Connection::query(std::string_view sql, OnWarning on_warning) {
    return std::move(query_all(sql, on_warning).back());
}

std::string Connection::query_value(std::string_view sql) {
    const auto result = query(sql);
    return result.rows.empty() ? "" : result.rows.front().front().value_or("");
}

void Connection::throw_last_error() {
    if (stop_.stop_requested())
        throw Cancelled();
    const auto code = mysql_errno(handle());
    throw ServerError(code, fmt::format("{}: {} (error {})", address_, mysql_error(handle()), code));
}

} // namespace relaylens::mysql
