#include "app/window/status_bar.h"

#include "models/base/text.h"
#include "models/topology/graph.h"
#include "ui/theme/text.h"

#include <cmath>

namespace relaylens::window {

using history::RecorderState;
using theme::ElidedLabel;
using theme::qt;
using theme::Tone;

StatusBar::StatusBar(const state::ViewState& view_state, const history::Recorder& recorder, QWidget* parent)
    : QStatusBar(parent), connected_(new ElidedLabel({}, Tone::Muted)),
      polling_(new ElidedLabel({}, Tone::Muted)), history_(new ElidedLabel({}, Tone::Muted)),
      events_(new ElidedLabel({}, Tone::Muted)), demo_(new ElidedLabel({}, Tone::Accent)) {
    setSizeGripEnabled(false);
    for (auto* label : {connected_, polling_, history_, events_})
        addWidget(label);
    addPermanentWidget(demo_);

    connect(&view_state, &state::ViewState::polled, this, [this, &view_state, &recorder] {
        show_servers(view_state);
        show_history(recorder.status(), view_state);
    });
    show_servers(view_state);
}

void StatusBar::show_servers(const state::ViewState& view_state) {
    auto servers =
        view_state.live().servers | std::views::filter([](const auto& server) { return !server.alias_of; });
    const auto monitored = std::ranges::count_if(servers, replication::is_monitored);
    const auto connected = std::ranges::count_if(servers, replication::is_answering);
    connected_->setText(monitored == 0 ? tr("No servers")
                                       : tr("%1 of %2 connected").arg(connected).arg(monitored));
    connected_->set_tone(connected < monitored ? Tone::Warning : Tone::Muted);
    polling_->setText(
        monitored == 0
            ? QString()
            : tr("Polling every %1 s").arg(std::round(to_seconds(view_state.live().interval) * 10) / 10));
}

void StatusBar::show_history(const history::RecorderStatus& status, const state::ViewState& view_state) {
    const bool failing = status.state == RecorderState::Failing;
    const bool follows =
        status.state == RecorderState::Following ||
        (status.state == RecorderState::Opening &&
         std::ranges::any_of(view_state.live().servers, replication::is_answering) && status.bytes > 0);
    const QString size = qt(format_bytes(status.bytes));
    history_->setText(failing            ? tr("History is not being saved")
                      : follows          ? tr("History %1, recorded by another program").arg(size)
                      : status.bytes > 0 ? tr("History %1").arg(size)
                                         : QString());
    history_->set_tone(failing ? Tone::Bad : Tone::Muted);
    if (const std::string problem = status.state == RecorderState::Following ? "" : status.problem;
        std::exchange(history_problem_, problem) != problem)
        Q_EMIT history_failed(qt(problem));
}

} // namespace relaylens::window
