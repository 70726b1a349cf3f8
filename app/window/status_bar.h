#pragma once

#include "models/history/recorder.h"
#include "ui/state/view_state.h"
#include "ui/theme/controls.h"

#include <QStatusBar>

namespace relaylens::window {

class StatusBar : public QStatusBar {
    Q_OBJECT

public:
    StatusBar(const state::ViewState& view_state, const history::Recorder& recorder, QWidget* parent);

    void set_events_status(const QString& text) { events_->setText(text); }
    void set_demo_status(const QString& text) { demo_->setText(text); }

Q_SIGNALS:
    /// Once for each new reason why nothing is being saved, and empty when saving resumes.
    void history_failed(const QString& message);

private:
    void show_servers(const state::ViewState& view_state);
    void show_history(const history::RecorderStatus& status, const state::ViewState& view_state);

    theme::Label* connected_;
    theme::Label* polling_;
    theme::Label* history_;
    theme::Label* events_;
    theme::Label* demo_;
    std::string history_problem_;
};

} // namespace relaylens::window
