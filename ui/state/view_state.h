#pragma once

#include "models/topology/snapshot.h"
#include "models/trace/logins.h"
#include "models/trace/question.h"
#include "ui/state/trend.h"

#include <QObject>

#include <unordered_map>

namespace relaylens::state {

using replication::Server;
using replication::ServerKey;

enum class ServerAction {
    Connect,
    CorrectAddress,
    EnterPassword,
    ReviewCertificate,
    Retry,
    WhyBehind,
    WhyStopped,
    ShowErrant,
    OpenEvents,
    ShowGtids,
    WeighWorkers,
    Test,
    Edit,
    Remove
};

/// What is known about a moment that is shown in place of the present.
struct Past {
    WallTime time;
    bool recorded = true;
    bool peaks = false; ///< Its figures are the highest of a minute or an hour.
    /// When its GTID sets were stored, which is not at every poll. Empty if none are left.
    std::optional<WallTime> gtids_time;
};

/// What all views share: the snapshot they draw, the selected server and the time zone. Views change no
/// server themselves: they emit the requests below, and the window answers them.
class ViewState : public QObject {
    Q_OBJECT

public:
    /// A new live snapshot. Views get it unless they show the past.
    void show(std::shared_ptr<const replication::Snapshot> snapshot);
    const replication::Snapshot& live() const { return *live_; }
    const std::shared_ptr<const replication::Snapshot>& shared_live() const { return live_; }

    /// Servers that are also live get their live keys. Without a snapshot, those shown stay, with nothing
    /// known of them.
    void show_past(std::optional<replication::Snapshot> snapshot, const Past& past);
    void return_to_live();
    const std::optional<Past>& past() const { return past_; }

    /// What the views show.
    const replication::Snapshot& snapshot() const { return *snapshot_; }
    const std::shared_ptr<const replication::Snapshot>& shared_snapshot() const { return snapshot_; }

    void set_logins(trace::Logins logins) { logins_ = std::move(logins); }
    /// Those of the servers on show, as they are now. A job may keep these after the window has gone.
    trace::Logins logins() const;

    /// Null if it is gone. Like all pointers into the snapshot, good until the next `changed`.
    const Server* find(std::optional<ServerKey> key) const;
    /// Without aliases, and ordered by name with db2 before db10.
    const std::vector<const Server*>& servers() const { return servers_; }
    /// Empty in the past.
    const Trend& trend(const Server& server) const;
    /// The worst severity among its findings that are not muted.
    std::optional<replication::Severity> severity(const Server& server) const {
        return entries_.at(server.key).severity;
    }
    const std::map<gtid::Uuid, std::string>& names() const { return names_; }

    /// Until the user picks one, the server that most needs attention.
    const Server* selected() const { return find(selected_); }
    /// Without a key, the choice is automatic again.
    void select(std::optional<ServerKey> key);

    Zone zone() const { return zone_; }
    void set_zone(Zone zone);

Q_SIGNALS:
    /// The snapshot, the selection or the zone.
    void changed();
    /// A live snapshot has arrived, whether it is shown or not.
    void polled();

    /// The user has picked a server.
    void picked(relaylens::replication::ServerKey server);

    /// Without a time, it is about the moment that is shown.
    void question_asked(const relaylens::trace::Question& question,
                        std::optional<relaylens::WallTime> time = {});
    void travel_requested(relaylens::WallTime time);

    void action_requested(relaylens::state::ServerAction action, relaylens::replication::ServerKey server);
    void connect_all_requested();
    /// `place` is a GTID, FILE:POS or a time. `change` counts its rows and statements before the one meant.
    void transaction_requested(relaylens::replication::ServerKey server, const std::string& place,
                               std::uint64_t change = 0);
    void mute_requested(relaylens::replication::ServerKey server, const std::string& code, bool muted);

private:
    trace::Logins logins_;
    struct Entry {
        const Server* server = nullptr;
        std::optional<replication::Severity> severity;
    };

    void display(std::shared_ptr<const replication::Snapshot> snapshot);
    void choose_selection();

    std::shared_ptr<const replication::Snapshot> snapshot_ = std::make_shared<replication::Snapshot>();
    std::shared_ptr<const replication::Snapshot> live_ = snapshot_;
    std::optional<Past> past_;
    std::unordered_map<ServerKey, Trend> trends_;
    std::unordered_map<ServerKey, Entry> entries_;
    std::vector<const Server*> servers_;
    std::map<gtid::Uuid, std::string> names_;
    std::optional<ServerKey> selected_;
    bool selected_by_user_ = false;
    Zone zone_ = Zone::Local;
};

} // namespace relaylens::state
