#pragma once

#include "models/dialect/repair/repair_sql.h"
#include "models/topology/snapshot.h"

namespace relaylens::replication {

/// What a repair is for. report/words/repair_words.cpp gives each its title and its consequence.
namespace aim {

struct Resume {};
struct EndLock {};
struct AddWorkers {};
/// For an applier error whose rows are not known.
struct MendByHand {};
struct RestoreRows {
    std::string source;
    std::size_t inserted = 0;
    std::size_t updated = 0;
    std::size_t deleted = 0;
    bool feeds_replicas = false;
};
struct SkipTransaction {
    std::string changes; ///< Empty until the transaction has been read.
    bool refetches_backlog = false;
};
struct Rebuild {
    bool for_errant = false; ///< Otherwise for drift.
};
struct EqualiseGtids {
    enum class Place { TopmostSource, NextInRing, RingAbove };
    Place place = Place::TopmostSource;
};
struct UndoErrant {
    bool only_last = false;
    bool feeds_replicas = false;
};
struct LeaveErrant {};
struct ResetBinlog {};

} // namespace aim

using Aim = std::variant<aim::Resume, aim::EndLock, aim::AddWorkers, aim::MendByHand, aim::RestoreRows,
                         aim::SkipTransaction, aim::Rebuild, aim::EqualiseGtids, aim::UndoErrant,
                         aim::LeaveErrant, aim::ResetBinlog>;

/// One way to put something right, for a finding, a cause, a checklist or an answer. It is only ever shown.
struct Repair {
    RepairSteps steps; ///< Empty if none is safe, or if it takes more than SQL.
    /// That of the server in whose dialect the steps are spelled.
    std::shared_ptr<const ServerStatus> status;
    Aim aim;
    std::optional<ServerKey> run_on; ///< Set in an answer, which may speak of several servers.
    std::string refusal;             ///< Why there are no exact steps.

    std::string sql() const { return status ? sql_of(steps, *status) : ""; }
    bool loses_data() const {
        const auto* restore = std::get_if<aim::RestoreRows>(&aim);
        return restore ? restore->deleted > 0
                       : std::holds_alternative<aim::SkipTransaction>(aim) ||
                             std::holds_alternative<aim::ResetBinlog>(aim);
    }
};

} // namespace relaylens::replication
