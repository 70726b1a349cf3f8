#pragma once

#include "models/replication/snapshot.h"
#include "ui/board/trend.h"

#include <QObject>

#include <unordered_map>

namespace relaylens::board {

using replication::Server;
using replication::ServerKey;

enum class ServerAction {
    Connect,
    CorrectAddress,
    EnterPassword,
    ReviewCertificate,
    Retry,
    OpenEvents,
    ShowGtids,
    Test,
    Edit,
    Remove
};

/// What all views share: the snapshot they draw, the selected server and the time zone. Views change no
/// server themselves: they emit the requests below, and the window answers them.
class Board : public QObject {
    Q_OBJECT

public:
    void show(std::shared_ptr<const replication::Snapshot> snapshot);
    const replication::Snapshot& snapshot() const { return *snapshot_; }
    const std::shared_ptr<const replication::Snapshot>& shared_snapshot() const { return snapshot_; }

    /// Null if it is gone. Like all pointers into the snapshot, good until the next `changed`.
    const Server* find(std::optional<ServerKey> key) const;
    /// Without aliases, and ordered by name with db2 before db10.
    const std::vector<const Server*>& servers() const { return servers_; }
    const Trend& trend(const Server& server) const { return entries_.at(server.key).trend; }
    /// The worst severity among its findings that are not muted.
    std::optional<replication::Severity> severity(const Server& server) const {
        return entries_.at(server.key).severity;
    }
    const std::map<gtid::Uuid, std::string>& names() const { return names_; }

    /// Until the user picks one, the server that most needs attention.
    const Server* selected() const { return find(selected_); }
    void select(ServerKey key);

    Zone zone() const { return zone_; }
    void set_zone(Zone zone);

Q_SIGNALS:
    /// The snapshot, the selection or the zone.
    void changed();

    void action_requested(relaylens::board::ServerAction action, relaylens::replication::ServerKey server);
    void connect_all_requested();
    /// `place` is a GTID or a time.
    void transaction_requested(relaylens::replication::ServerKey server, const std::string& place);
    void mute_requested(relaylens::replication::ServerKey server, const std::string& code, bool muted);

private:
    struct Entry {
        const Server* server = nullptr;
        Trend trend;
        std::optional<replication::Severity> severity;
    };

    void choose_selection();

    std::shared_ptr<const replication::Snapshot> snapshot_ = std::make_shared<replication::Snapshot>();
    std::unordered_map<ServerKey, Entry> entries_;
    std::vector<const Server*> servers_;
    std::map<gtid::Uuid, std::string> names_;
    std::optional<ServerKey> selected_;
    bool selected_by_user_ = false;
    Zone zone_ = Zone::Local;
};

} // namespace relaylens::board
