#include "app/window/follower.h"

#include "models/history/reader.h"
#include "ui/state/server_actions.h"
#include "ui/theme/text.h"

namespace relaylens::window {
namespace {

/// Null unless the next poll is not yet overdue.
std::shared_ptr<const replication::Snapshot> current_snapshot(const std::filesystem::path& file) {
    auto past = history::Reader(file).snapshot_at(wall_now());
    if (!past || past->resolution != history::Resolution::Sample)
        return nullptr;
    return std::make_shared<const replication::Snapshot>(std::move(past->snapshot));
}

} // namespace

Follower::Follower(state::ViewState& view_state, std::filesystem::path history_file)
    : view_state_(view_state), history_file_(std::move(history_file)) {
    timer_.setInterval(std::chrono::milliseconds(500));
    connect(&timer_, &QTimer::timeout, this, &Follower::look);
    const auto refuse = [this] {
        if (following_)
            Q_EMIT problem(tr("This window follows a recorder, so it cannot change what is watched. To watch "
                              "servers from here, choose Add server."));
    };
    connect(&view_state, &state::ViewState::connect_all_requested, this, refuse);
    connect(&view_state, &state::ViewState::mute_requested, this, refuse);
    connect(&view_state, &state::ViewState::action_requested, this, [refuse](state::ServerAction action) {
        if (!state::only_looks(action))
            refuse();
    });
}

void Follower::start() {
    timer_.start();
    look();
}

void Follower::stop() {
    timer_.stop();
    job_.cancel();
    // The monitor's keys are not the history's, so none of these servers may linger.
    if (std::exchange(following_, false))
        view_state_.show(std::make_shared<const replication::Snapshot>());
}

void Follower::look() {
    if (job_.busy())
        return;
    // Nobody records into a file that cannot be read, and the time bar says what is wrong.
    job_.start([file = history_file_](const std::stop_token&) { return current_snapshot(file); },
               [this](const auto& newest) { take(newest.value_or(nullptr)); });
}

void Follower::take(const std::shared_ptr<const replication::Snapshot>& newest) {
    if (!newest) {
        if (!std::exchange(following_, false))
            return;
        lost_ = true;
        Q_EMIT problem(tr("The recorder has written nothing to %1 since %2.")
                           .arg(theme::qt(history_file_.native()),
                                theme::qt(format_time(*newest_time_, view_state_.zone()))));
        view_state_.show(std::make_shared<const replication::Snapshot>());
        return;
    }
    // One recent poll may be the last of a recorder that has just ended. Only a second shows that it goes on.
    if (const auto before = std::exchange(newest_time_, newest->time); !before || before == newest_time_)
        return;
    following_ = true;
    if (std::exchange(lost_, false))
        Q_EMIT problem({});
    view_state_.show(newest);
}

} // namespace relaylens::window
