#pragma once

#include "models/topology/server_status.h"

#include <span>
#include <variant>

// What a repair does, in no dialect. History stores these structs by their names and those of their fields,
// and enumerations by number: add, but never rename or change a default.
namespace relaylens::replication {

enum class Threads { Both, Receiver, Applier };

namespace step {

struct StartReplica {
    std::string channel;
    Threads threads = Threads::Both;
};
struct StopReplica {
    std::string channel;
    Threads threads = Threads::Both;
};
/// The channel has to be stopped for these two.
struct UseAutoPosition {
    std::string channel;
};
struct UseTls {
    std::string channel;
};
struct SetVariable {
    std::string name; ///< The server's own.
    std::string value;
    bool persist = false; ///< Where the server can.
};
struct OptionFileLine {
    std::string name;
    std::string value;
    bool needs_restart = false;
};
struct WaitForGtids {
    gtid::GtidSet gtids;
};
struct WaitForPosition {
    std::string channel;
    LogPosition position;
};
struct CommitEmptyTransactions {
    gtid::GtidSet gtids;
};
/// Only if it is still the same connection, and still in that transaction or, with none, still holding up a
/// thread with a metadata lock.
struct Kill {
    std::uint64_t connection = 0;
    std::string transaction_start; ///< As innodb_trx spells it.
};
/// It does nothing, whatever it holds.
struct Remark {
    std::string text;
};
/// What reads the same on every server, or has been written for this one.
struct Sql {
    std::string text;
};

} // namespace step

using RepairStep =
    std::variant<step::StartReplica, step::StopReplica, step::UseAutoPosition, step::UseTls,
                 step::SetVariable, step::OptionFileLine, step::WaitForGtids, step::WaitForPosition,
                 step::CommitEmptyTransactions, step::Kill, step::Remark, step::Sql>;

/// A struct, so that `+` is found and braces take steps alone.
struct RepairSteps : std::vector<RepairStep> {
    RepairSteps() = default;
    RepairSteps(std::initializer_list<RepairStep> steps) : vector(steps) {}

    RepairSteps& operator+=(const RepairSteps& next) {
        append_range(next);
        return *this;
    }
    friend RepairSteps operator+(RepairSteps first, const RepairSteps& next) { return first += next; }
};

/// Changes a variable now and for good: with a line for the option file too, since a server can be told to
/// ignore what was persisted. `variable` is named as in MySQL 8.4.
RepairSteps set_variable(const ServerSettings& settings, std::string_view variable, std::string_view value);
/// For a variable that is read only when the server starts.
RepairSteps set_at_restart(const ServerSettings& settings, std::string_view variable, std::string_view value);

/// Whether a change may have mended a thread that has failed.
enum class FailedThreads { Restarted, Left };
/// `change` between a stop and a start of those threads. One that someone has stopped stays so.
RepairSteps while_stopped(std::span<const ChannelStatus> channels, Threads threads, const RepairSteps& change,
                          FailedThreads failed = FailedThreads::Left);

/// Empty if they are too many to read before running.
RepairSteps commit_empty_transactions(const gtid::GtidSet& gtids);

bool has_kill(const RepairSteps& steps);
/// For its lines of the option file to take effect.
bool needs_restart(const RepairSteps& steps);

} // namespace relaylens::replication
