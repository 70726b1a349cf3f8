#include "models/mysql/probe/applier_probe.h"

#include "models/base/sql_quoting.h"
#include "models/base/utf8.h"
#include "models/mysql/cells.h"
#include "models/mysql/probe/poll_statements.h"
#include "models/sql/credentials.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace relaylens::mysql {
namespace {

using replication::BlindSpot;
using replication::LockHolder;
using replication::LockWait;
using replication::Privilege;

constexpr std::size_t max_holders = 10;
constexpr std::size_t max_statement_length = 200;
/// Of a lock table. A result that long may lack the root of a chain, and is not used.
constexpr std::size_t max_lock_rows = 5000;

class ApplierProbe {
public:
    ApplierProbe(Connection& replica, const replication::EvidenceRequest& inquiry)
        : replica_(replica), inquiry_(inquiry), missing_(inquiry.replica->missing_grants) {}

    replication::ApplierView run() {
        const bool sees_all = !missing_.contains(Privilege::Process);
        if (!sees_all)
            note_grant(BlindSpot::Of::Locks, Privilege::Process);
        find_threads();
        if (threads_.empty()) {
            // The status shows this much to any account.
            if (const auto kind = replication::awaited_lock(inquiry_.status.applier_activity); !kind.empty())
                view_.waits.push_back({.kind = std::string(kind)});
            return std::move(view_);
        }
        view_.sees_locks = true;
        if (sees_all)
            read_transactions();
        if (!sees_all || std::ranges::any_of(transactions_, &Transaction::waits))
            read_row_waits();
        if (const auto waiting =
                std::ranges::find_if_not(threads_, &std::string_view::empty, &Thread::awaited);
            waiting != threads_.end())
            read_metadata_waits(waiting->connection);
        for (const auto& thread : threads_)
            examine(thread);
        if (!of_this_channel_ && !inquiry_.alone && !view_.waits.empty())
            return {.blind_spots = {{BlindSpot::Of::ChannelOfWait}}};
        return std::move(view_);
    }

private:
    struct Thread {
        std::uint64_t connection = 0;
        std::string state;
        std::string gtid;

        std::string_view awaited() const { return replication::awaited_lock(state); }
    };

    struct Transaction {
        std::string id;
        std::uint64_t connection = 0;
        bool waits = false;
        Duration age{};
        std::uint64_t rows_changed = 0;
        std::string start;
    };

    void note_grant(BlindSpot::Of what, Privilege privilege) {
        view_.blind_spots.emplace_back(what, grant_for(privilege, *inquiry_.replica->settings));
    }

    /// Servers warn of a statement in the process list that is no valid text.
    Result query(std::string_view sql) { return replica_.query(sql, OnWarning::Ignore); }

    /// Empty if the account may not read it.
    std::optional<Result> query_if_allowed(std::string_view sql) {
        try {
            return query(sql);
        } catch (const ServerError& error) {
            if (!error.access_denied())
                throw;
            return std::nullopt;
        }
    }

    void find_threads() {
        std::optional<Result> found;
        if (replica_.dialect().has_applier_tables) {
            found = query_if_allowed(fmt::format(
                "SELECT processlist_id, processlist_state, gtid FROM (SELECT thread_id, {0} gtid FROM "
                "performance_schema.replication_applier_status_by_worker WHERE channel_name = {1} UNION ALL "
                "SELECT thread_id, '' FROM performance_schema.replication_applier_status_by_coordinator "
                "WHERE "
                "channel_name = {1}) applier JOIN performance_schema.threads USING (thread_id)",
                replica_.dialect().has_data_dictionary ? "applying_transaction" : "last_seen_transaction",
                sql_string(inquiry_.status.name)));
            of_this_channel_ = found && !found->rows.empty();
        }
        if (of_this_channel_) {
            for (const auto& row : found->rows) {
                const auto gtid = row.at(2).value_or("");
                threads_.push_back({number_in(row[0]), row[1].value_or(""), gtid.contains(':') ? gtid : ""});
            }
            return;
        }
        // The process list of information_schema needs room in the server's tmpdir, and waits for it.
        const auto list = query("SHOW PROCESSLIST");
        for (const auto& row : list.rows) {
            const auto& command = list.cell(row, "Command");
            if (list.cell(row, "User") == "system user" && command != "Slave_IO" && command != "Daemon")
                threads_.push_back({number_in(list.cell(row, "Id")), list.cell(row, "State").value_or("")});
        }
    }

    void read_transactions() {
        const auto result = query(
            "SELECT trx_id, trx_mysql_thread_id, trx_state, TIMESTAMPDIFF(SECOND, trx_started, "
            "CONVERT_TZ(NOW(), '+00:00', 'SYSTEM')), "
            "trx_rows_modified, trx_started FROM information_schema.innodb_trx WHERE trx_lock_structs > 0 OR "
            "trx_rows_modified > 0");
        for (const auto& row : result.rows)
            transactions_.push_back({row.at(0).value_or(""), number_in(row.at(1)), row.at(2) == "LOCK WAIT",
                                     std::chrono::seconds(number_in(row.at(3))), number_in(row.at(4)),
                                     row.at(5).value_or("")});
        for (const auto& transaction : transactions_) {
            if (transaction.waits)
                row_waiters_.insert(transaction.connection);
            if (is_applier(transaction.connection))
                view_.rows_changed = std::max(view_.rows_changed, transaction.rows_changed);
        }
    }

    // The holder's thread in data_lock_waits is whichever made the lock explicit, and that may be a waiter's.
    // Only its transaction leads to the right connection.
    void read_row_waits() {
        const auto result = query_if_allowed(fmt::format(
            "{} LIMIT {}",
            replica_.dialect().has_data_dictionary
                ? "SELECT DISTINCT requesting_engine_transaction_id, blocking_engine_transaction_id, "
                  "processlist_id FROM performance_schema.data_lock_waits LEFT JOIN "
                  "performance_schema.threads "
                  "ON thread_id = requesting_thread_id"
                : "SELECT DISTINCT requesting_trx_id, blocking_trx_id, NULL FROM "
                  "information_schema.innodb_lock_waits",
            max_lock_rows));
        if (!result || result->rows.size() == max_lock_rows) {
            view_.sees_locks = !missing_.contains(Privilege::Process);
            if (!result && view_.sees_locks)
                note_grant(BlindSpot::Of::RowLockHolders, Privilege::PerformanceSchema);
            return;
        }
        if (result->rows.empty() && replica_.dialect().has_data_dictionary && !of_this_channel_)
            view_.blind_spots.emplace_back(BlindSpot::Of::RowLockHolders);
        for (const auto& row : result->rows) {
            if (row.at(2))
                row_waiters_.insert(number_in(row[2]));
            // MariaDB gives the id 0 to every transaction that has changed nothing.
            const auto* waiter = only_transaction(row[0], true);
            const auto* holder = only_transaction(row[1], false);
            if (waiter && holder)
                edges_.push_back({waiter->connection, holder->connection});
        }
    }

    const Transaction* only_transaction(const Cell& id, bool waiting) const {
        auto found = transactions_ | std::views::filter([&](const Transaction& transaction) {
                         return transaction.id == id && (transaction.waits || !waiting);
                     });
        return std::ranges::distance(found) == 1 ? &found.front() : nullptr;
    }

    void read_metadata_waits(std::uint64_t waiting_applier) {
        // MariaDB's appliers have no connection id in performance_schema.
        const auto result = query_if_allowed(fmt::format(
            "SELECT * FROM (SELECT COALESCE(processlist_id, IF(name IN ('thread/sql/slave_sql', "
            "'thread/sql/rpl_parallel_thread'), {}, NULL)) id, l.object_type, l.object_schema, "
            "l.object_name, "
            "lock_type, lock_status FROM (SELECT DISTINCT object_type, object_schema, object_name FROM "
            "performance_schema.metadata_locks WHERE lock_status = 'PENDING') p JOIN "
            "performance_schema.metadata_locks l ON l.object_type = p.object_type AND l.object_schema <=> "
            "p.object_schema AND l.object_name <=> p.object_name JOIN performance_schema.threads ON "
            "thread_id = "
            "owner_thread_id) locks WHERE id IS NOT NULL AND lock_status IN ('PENDING', 'GRANTED') LIMIT {}",
            waiting_applier, max_lock_rows));
        if (!result) {
            note_grant(BlindSpot::Of::MetadataLockHolders, Privilege::PerformanceSchema);
            return;
        }
        if (result->rows.empty() && !replica_.dialect().has_data_dictionary)
            view_.blind_spots.emplace_back(BlindSpot::Of::MetadataLockHolders);
        if (result->rows.size() == max_lock_rows)
            return;
        std::vector<replication::MetadataLock> locks;
        for (const auto& row : result->rows) {
            const auto name = row.at(2).value_or("") + '.' + row.at(3).value_or("");
            const auto& lock = locks.emplace_back(number_in(row[0]), row[1].value_or("") + ' ' + name,
                                                  row.at(4).value_or(""), row.at(5) == "GRANTED");
            if (!lock.granted)
                awaited_tables_[lock.connection] = row[1] == "TABLE" ? name : "";
        }
        edges_.append_range(replication::metadata_waits(locks));
    }

    bool is_applier(std::uint64_t connection) const {
        return std::ranges::contains(threads_, connection, &Thread::connection);
    }

    void examine(const Thread& thread) {
        const bool on_row = row_waiters_.contains(thread.connection);
        if (!on_row && thread.awaited().empty())
            return;
        auto [roots, between] = replication::follow_waits(thread.connection, edges_);
        // Workers take turns on each other's locks all the time.
        if (std::erase_if(roots, [this](std::uint64_t root) { return is_applier(root); }) > 0 &&
            roots.empty())
            return;
        // One that waits is no root, even if we cannot tell for whom.
        std::erase_if(roots, [this](std::uint64_t root) {
            return row_waiters_.contains(root) || awaited_tables_.contains(root);
        });
        const auto table = awaited_tables_.find(thread.connection);
        view_.waits.push_back({.kind = std::string(on_row ? "row lock" : thread.awaited()),
                               .table = table == awaited_tables_.end() ? "" : table->second,
                               .seeks_row = thread.state.contains("(update)") ||
                                            thread.state.contains("(delete)") ||
                                            thread.state.contains("find_row"),
                               .transaction = thread.gtid,
                               .holders = describe_holders(roots),
                               .between = std::move(between)});
    }

    /// In order of id: the id, user, host, statement, time, command, and whether it is the server's own
    /// thread.
    std::vector<Row> sessions(std::span<const std::uint64_t> ids) {
        // The process list takes a global mutex.
        if (of_this_channel_)
            return query(fmt::format("SELECT processlist_id, processlist_user, processlist_host, "
                                     "LEFT(processlist_info, {}), "
                                     "processlist_time, processlist_command, name <> "
                                     "'thread/sql/one_connection' AND name LIKE "
                                     "'thread/sql/%' AND name NOT LIKE '%event_worker' FROM "
                                     "performance_schema.threads WHERE "
                                     "processlist_id IN ({}) ORDER BY 1",
                                     max_statement_length, fmt::join(ids, ", ")))
                .rows;
        // FULL would send every session's statement, of any size.
        const auto list = query("SHOW PROCESSLIST");
        std::vector<Row> rows;
        for (const auto& row : list.rows) {
            const auto cell = [&](std::string_view column) { return list.cell(row, column); };
            if (std::ranges::contains(ids, number_in(cell("Id"))))
                rows.push_back(
                    {cell("Id"), cell("User"), cell("Host"),
                     std::string(whole_characters(text_in(list.cell(row, "Info")), max_statement_length)),
                     cell("Time"), cell("Command"), cell("User") == "system user" ? "1" : "0"});
        }
        std::ranges::sort(rows, {}, [](const Row& row) { return number_in(row[0]); });
        return rows;
    }

    std::vector<LockHolder> describe_holders(std::span<const std::uint64_t> roots) {
        std::vector<LockHolder> holders;
        if (roots.empty())
            return holders;
        if (roots.front() == replication::no_connection)
            holders.emplace_back();
        for (const auto& row : sessions(roots.first(std::min(roots.size(), max_holders)))) {
            auto& holder = holders.emplace_back(
                number_in(row.at(0)), row.at(1).value_or("") + '@' + row.at(2).value_or(""),
                replication::ServerText{row.at(5) == "Sleep" ? ""
                                                             : sql::without_credentials(row[3].value_or(""))},
                std::chrono::seconds(number_in(row[4])));
            holder.system = row.at(6) == "1";
            if (const auto open =
                    std::ranges::find(transactions_, holder.connection, &Transaction::connection);
                open != transactions_.end()) {
                holder.in_transaction = open->age;
                holder.transaction_start = open->start;
            }
        }
        return holders;
    }

    Connection& replica_;
    const replication::EvidenceRequest& inquiry_;
    const std::map<Privilege, std::string>& missing_;
    replication::ApplierView view_;
    std::vector<Thread> threads_;
    bool of_this_channel_ = false; ///< Otherwise `threads_` are those of all channels.
    std::vector<Transaction> transactions_;
    std::set<std::uint64_t> row_waiters_;
    std::map<std::uint64_t, std::string> awaited_tables_; ///< For each who waits for a metadata lock.
    std::vector<replication::WaitEdge> edges_;
};

} // namespace

replication::ApplierView probe_applier(Connection& replica, const replication::EvidenceRequest& inquiry) {
    return ApplierProbe(replica, inquiry).run();
}

} // namespace relaylens::mysql
