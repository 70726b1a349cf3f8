#pragma once

#include "models/findings/repair.h"
#include "models/findings/server_text.h"

// Why a channel is behind, as data. report/words/cause_words.cpp has the sentences. History stores these
// structs by their names and those of their fields, and enumerations by number: add, but never rename or
// change a default.
namespace relaylens::replication {

enum class Cause {
    LargeTransaction,
    Ddl,
    NoPrimaryKey,
    LockWait,
    WriteBurst,
    LowParallelism,
    Network,
    Upstream,
    Stopped
};

/// As in "lock-wait".
std::string_view name_of(Cause cause);
std::optional<Cause> cause_named(std::string_view name);

struct Diagnosis;

struct TransactionSketch {
    std::uint64_t rows = 0;
    std::uint64_t bytes = 0;
    bool rows_known = true; ///< Otherwise `rows` is a lower bound.
    bool bytes_known = true;
    bool ddl = false;
    std::vector<std::string> tables; ///< Busiest first.
    ServerText statement;            ///< The beginning of its slowest one, if it has any.
    Duration statement_time{};
};

/// The connection of a transaction that has none: a prepared XA transaction.
constexpr std::uint64_t no_connection = 0;

struct LockHolder {
    std::uint64_t connection = no_connection;
    std::string account;  ///< "app@10.0.0.7"
    ServerText statement; ///< Empty if it is idle.
    Duration in_state{};
    std::optional<Duration> in_transaction;
    std::string transaction_start; ///< As innodb_trx spells it. Empty if it holds no row locks.
    bool system = false;           ///< One of the server's own threads, which must not be killed.
};

namespace reason {

struct LargeTransaction {
    static constexpr Cause cause = Cause::LargeTransaction;
    TransactionSketch transaction;
    bool being_received = false;
};
struct SlowDdl {
    static constexpr Cause cause = Cause::Ddl;
    TransactionSketch transaction;
};
struct MissingKey {
    static constexpr Cause cause = Cause::NoPrimaryKey;
    std::string table;
    std::uint64_t sought_rows = 0;
    bool rows_known = true;
    std::size_t transactions = 0;
    std::uint64_t table_rows = 0;
    std::uint64_t rows_per_search = 0;
};
struct Locked {
    static constexpr Cause cause = Cause::LockWait;
    std::string lock;  ///< "row lock"
    std::string table; ///< Empty if unknown.
    std::vector<LockHolder> holders;
    std::vector<std::uint64_t> between; ///< Connections that hold it up only because they wait too.
    std::optional<TransactionSketch> waiting;
};
struct WriteBurst {
    static constexpr Cause cause = Cause::WriteBurst;
    std::string source;
    double bytes_per_second = 0;
    double usual_bytes_per_second = 0;
    std::size_t sampled_transactions = 0;
    std::uint64_t sampled_rows = 0;
};
struct TooFewWorkers {
    static constexpr Cause cause = Cause::LowParallelism;
    std::string source;
    unsigned workers = 0;
    unsigned advised = 0;
    double speed_up = 0;
    std::size_t sampled_transactions = 0;
};
struct SlowTransfer {
    static constexpr Cause cause = Cause::Network;
    std::string source;
    Duration waited{};
};
struct CannotReachSource {
    static constexpr Cause cause = Cause::Network;
    std::string source;
    ServerText error;
};
struct NothingArrives {
    static constexpr Cause cause = Cause::Network;
    std::string source;
    LogPosition received;
    Duration silent_for{};
};
struct SourceBehind {
    static constexpr Cause cause = Cause::Upstream;
    std::string source;
    Lag source_lag;
    Duration own_lag{};
    std::shared_ptr<const Diagnosis> source_diagnosis; ///< May be null.
};
struct ThreadStopped {
    static constexpr Cause cause = Cause::Stopped;
    Threads threads = Threads::Both;
};
struct ThreadFailed {
    static constexpr Cause cause = Cause::Stopped;
    Threads thread = Threads::Applier;
    ThreadFault fault;
};

// These name no cause.

struct Undecided {
    std::optional<TransactionSketch> transaction; ///< If one stands out.
};
struct AwaitsTransactions {};
struct CatchingUp {};
struct Connecting {
    std::string source;
    ThreadFault fault;
};
struct Unreadable {
    ServerText error;
};
/// All that a history of format 2 holds.
struct Sentences {
    std::string summary;
    std::vector<ServerText> evidence;
};

} // namespace reason

using Reason = std::variant<reason::Undecided, reason::LargeTransaction, reason::SlowDdl, reason::MissingKey,
                            reason::Locked, reason::WriteBurst, reason::TooFewWorkers, reason::SlowTransfer,
                            reason::CannotReachSource, reason::NothingArrives, reason::SourceBehind,
                            reason::ThreadStopped, reason::ThreadFailed, reason::AwaitsTransactions,
                            reason::CatchingUp, reason::Connecting, reason::Unreadable, reason::Sentences>;

/// Evidence that could not be had.
struct BlindSpot {
    enum class Of {
        Locks,
        ChannelOfWait,
        RowLockHolders,
        MetadataLockHolders,
        Binlog,
        Tables,
        Keys,
    };

    Of what = Of::Locks;
    std::string grant; ///< That which would help, if any.
    ServerText error;
    std::string table; ///< For `Keys`.
};

/// How long an applier that waits for no lock has been at one transaction.
struct Standing {
    Duration time{};
    std::uint64_t rows_changed = 0;
};

struct Diagnosis {
    Reason reason;
    std::optional<Cause> cause; ///< That of the reason. Empty if the evidence does not decide.
    /// The transaction behind it, or else the one being applied: a GTID, or FILE:POS in the binlog of the
    /// channel's source. Empty if none stands out.
    std::string transaction;
    std::vector<std::string> tables;
    Repair repair;

    std::optional<Standing> standing;
    std::vector<BlindSpot> blind_spots;
    std::shared_ptr<const Diagnosis> earlier; ///< The last with a cause in this spell, if this has none.
    bool in_hindsight = false;                ///< It is judged afterwards, from the binlog alone.
};

template <typename AReason>
Diagnosis diagnosis_of(AReason reason, std::string transaction = {}, std::vector<std::string> tables = {}) {
    Diagnosis diagnosis{std::move(reason), {}, std::move(transaction), std::move(tables)};
    if constexpr (requires { AReason::cause; })
        diagnosis.cause = AReason::cause;
    return diagnosis;
}

/// Whether its transaction is a GTID, and so means the same on every server.
bool names_gtid(const Diagnosis& diagnosis);
/// With any other cause, the transaction is just the one that is being applied.
bool blames_transaction(std::optional<Cause> cause);

} // namespace relaylens::replication
