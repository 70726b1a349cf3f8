#pragma once

#include "models/monitor/monitor.h"
#include "ui/connect/server_book.h"
#include "ui/state/view_state.h"

namespace relaylens::window {

/// For a window that shows another program's history. At the first request for a binlog it logs in to the
/// saved servers, or asks for a login, and then repeats the request. A login is matched to a recorded server
/// by identity, since the recorder's addresses may lead elsewhere from here.
class BorrowedLogins : public QObject {
    Q_OBJECT

public:
    BorrowedLogins(state::ViewState& view_state, QWidget* window, std::filesystem::path settings_file);

    void start() { active_ = true; }
    void stop();

    bool active() const { return active_; }
    std::optional<monitor::ServerDefinition> definition(state::ServerKey key) const;

Q_SIGNALS:
    /// Plain text; empty once it is over.
    void problem(const QString& message);

private:
    struct Request {
        state::Server server;
        std::function<void()> repeat;
        bool asked_user = false;
    };

    void need(std::optional<state::ServerKey> key, std::function<void()> repeat);
    void need_for(const trace::Question& question);
    void add(const monitor::ServerDefinition& server);
    void replace(const monitor::ServerDefinition& before, const monitor::ServerDefinition& after);
    void match();
    void pursue(const replication::Snapshot& polled);
    void ask_user(const replication::Snapshot& polled);

    state::ViewState& view_state_;
    connect::ServerBook book_;
    bool active_ = false;
    std::map<state::ServerKey, monitor::ServerDefinition> matched_;
    std::optional<Request> request_;
    monitor::SnapshotPtr polled_ = std::make_shared<const replication::Snapshot>();
    bool loaded_ = false;
    std::optional<state::ServerKey> newest_; ///< The monitor's key of the login that was last added.
    std::optional<monitor::Monitor> monitor_;
};

} // namespace relaylens::window
