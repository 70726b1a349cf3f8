#pragma once

#include "models/items/job_runner.h"
#include "ui/state/view_state.h"

#include <QTimer>

#include <filesystem>

namespace relaylens::window {

/// For a window with no servers of its own: shows as live what another program is recording.
class Follower : public QObject {
    Q_OBJECT

public:
    Follower(state::ViewState& view_state, std::filesystem::path history_file);

    void start();
    void stop();
    /// The view state's live snapshot is the recorder's.
    bool is_following() const { return following_; }

Q_SIGNALS:
    /// Plain text; empty once the recorder is back.
    void problem(const QString& message);

private:
    void look();
    void take(const std::shared_ptr<const replication::Snapshot>& newest);

    state::ViewState& view_state_;
    std::filesystem::path history_file_;
    std::optional<WallTime> newest_time_;
    bool following_ = false;
    bool lost_ = false;
    QTimer timer_;
    items::JobRunner job_;
};

} // namespace relaylens::window
