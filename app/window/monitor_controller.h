#pragma once

#include "app/window/borrowed_logins.h"
#include "app/window/follower.h"
#include "app/window/startup.h"
#include "models/history/recorder.h"
#include "models/history/stream/stream_recorder.h"
#include "models/monitor/monitor.h"
#include "ui/connect/server_book.h"
#include "ui/events/events_view.h"
#include "ui/state/view_state.h"

namespace relaylens::window {

/// The engine behind one window: it polls the servers, records what they say and puts it in the view state,
/// and it answers the views' requests to connect, edit, remove and mute.
class MonitorController : public QObject {
    Q_OBJECT

public:
    MonitorController(const Startup& startup, const Storage& storage, state::ViewState& view_state,
                      QWidget* window);

    void add(const monitor::ServerDefinition& server);
    /// Opens a dialog.
    void ask_for_server() { book_.add(); }
    connect::ServerBook& book() { return book_; }

    std::optional<monitor::ServerDefinition> definition(state::ServerKey key) const {
        return borrowed_.active() ? borrowed_.definition(key) : monitor_.definition(key);
    }
    /// Of the monitored servers.
    std::vector<monitor::ServerDefinition> definitions() const;
    /// Keeps what the open stream sees in the history. Cheap if it is the same as before.
    void record_stream(const std::optional<events::EventsView::Stream>& stream);
    std::shared_ptr<const history::Recorder> recorder() const { return recorder_; }

Q_SIGNALS:
    /// The settings are loaded, and neither they nor the arguments name a server.
    void found_no_servers();
    /// Plain text, to be shown in place.
    void problem(const QString& message);

private:
    void take_snapshot(const monitor::SnapshotPtr& snapshot);
    void apply_settings(const monitor::Settings& settings);
    void replace(const monitor::ServerDefinition& before, const monitor::ServerDefinition& after);
    void act(state::ServerAction action, state::ServerKey key);
    void connect_seen(const state::Server& server, const monitor::DiscoveryRules& rules);
    void connect_all_seen();
    void ask_for_address(const state::Server& server);
    void ask_to_remove(state::ServerKey key, const monitor::ServerDefinition& server);
    void mute(state::ServerKey key, const std::string& code, bool muted);

    state::ViewState& view_state_;
    QWidget* window_;
    std::vector<monitor::AddressPattern> argument_patterns_;
    std::vector<state::ServerKey> connected_; ///< Seen servers, so that a second click adds no second copy.
    connect::ServerBook book_;
    std::shared_ptr<history::Recorder> recorder_;
    Follower follower_;
    BorrowedLogins borrowed_;
    std::optional<history::StreamRecorder> stream_recorder_;
    std::atomic<monitor::SnapshotPtr> unshown_;
    monitor::Monitor monitor_; ///< Last, because its thread uses those before it.
};

} // namespace relaylens::window
