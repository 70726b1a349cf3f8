#include "models/base/text.h"
#include "models/report/words/words.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace relaylens::report {
namespace {

using namespace replication;

struct RepairText {
    std::string title;
    std::string consequence;
};

/// One function for each aim.
struct AimWords {
    const Repair& repair;

    RepairText operator()(const aim::Resume& /*it*/) const { return {"Get it going again"}; }

    RepairText operator()(const aim::EndLock& /*it*/) const {
        return {"End what holds the lock", "Its open transaction is rolled back, and the applier goes on."};
    }

    RepairText operator()(const aim::AddWorkers& /*it*/) const { return {"Give it more workers"}; }

    RepairText operator()(const aim::MendByHand& /*it*/) const {
        return {"Remove the cause, then start the applier",
                "Nothing is lost. Make the change outside the binlog, or it becomes errant."};
    }

    RepairText operator()(const aim::RestoreRows& it) const {
        const auto restored = it.inserted + it.updated;
        const auto deleted = format_count(it.deleted, "row") + " that the source did not have";
        return {it.updated + it.deleted == 0 ? "Insert " + format_count(it.inserted, "missing row")
                : restored == 0              ? "Delete " + deleted
                                : fmt::format("Restore {} from the source{}", format_count(restored, "row"),
                                              it.deleted == 0 ? "" : ", and delete " + deleted),
                fmt::format("The rows become what {} had before this transaction, which is then tried again. "
                            "The change is not logged{}. The script changes nothing if they have changed "
                            "since, or if it would fire a trigger, cascade or make an orphan.",
                            it.source, it.feeds_replicas ? ", so its own replicas do not get it" : "")};
    }

    RepairText operator()(const aim::SkipTransaction& it) const {
        return {
            "Skip the transaction",
            fmt::format("This discards {}. The replica then differs from its source, and may stop again.{}",
                        it.changes.empty() ? "all of its changes, not only the one that failed" : it.changes,
                        it.refetches_backlog
                            ? " With several domains applied in parallel, it takes a change of "
                              "gtid_slave_pos, after which every channel fetches its backlog anew."
                            : "")};
    }

    RepairText operator()(const aim::Rebuild& it) const {
        return {"Rebuild the replica",
                it.for_errant ? "MariaDB has no empty transactions, and other servers read this binlog, so "
                                "it cannot be reset."
                              : "If it keeps stopping, more has drifted than these rows. Restore it from a "
                                "fresh backup of its source."};
    }

    RepairText operator()(const aim::EqualiseGtids& it) const {
        constexpr std::array places{"the topmost source", "the next server of the ring",
                                    "a server of the ring above it"};
        RepairText text{
            fmt::format("Commit empty transactions on {}", places.at(std::to_underlying(it.place))),
            "This makes the GTID sets equal, so that a failover is safe. It does not reconcile the data."};
        if (it.place != aim::EqualiseGtids::Place::TopmostSource)
            text.consequence +=
                " The ring has skipped them, so if their changes are wanted, make those there first.";
        if (repair.steps.empty())
            text.consequence += " They are too many to list: rebuild the replica, or script them.";
        return text;
    }

    RepairText operator()(const aim::UndoErrant& it) const {
        RepairText text{it.only_last ? "Undo the last of them" : "Undo the changes"};
        if (!repair.steps.empty())
            text.consequence =
                fmt::format("This puts the rows back as they were, and changes nothing if one has changed "
                            "since. It is not logged{}.",
                            it.feeds_replicas ? ", so the replicas of this server keep the changes" : "");
        return text;
    }

    RepairText operator()(const aim::LeaveErrant& /*it*/) const {
        return {"Leave them in its binlog",
                "With MASTER_USE_GTID = slave_pos and gtid_strict_mode off, it goes on replicating. Do not "
                "promote it, as its new replicas could be sent them."};
    }

    RepairText operator()(const aim::ResetBinlog& /*it*/) const {
        return {"Reset its binlog",
                "MariaDB has no empty transactions. This deletes all of the replica's own "
                "binlogs, which backups may need, and does not reconcile the data."};
    }
};

} // namespace

std::string title_of(const Repair& repair) {
    return std::visit(AimWords{repair}, repair.aim).title;
}

std::string consequence_of(const Repair& repair) {
    std::string text = std::visit(AimWords{repair}, repair.aim).consequence;
    const std::string& refusal = repair.refusal;
    if (!refusal.empty())
        text += fmt::format("{}No exact SQL can be given: {}{}", text.empty() ? "" : " ", refusal,
                            refusal.ends_with('.') || refusal.ends_with(';') ? "" : ".");
    return text;
}

} // namespace relaylens::report
