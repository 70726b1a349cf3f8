#pragma once

#include "models/items/job_runner.h"
#include "ui/state/view_state.h"
#include "ui/theme/controls.h"

#include <QFrame>

#include <filesystem>

namespace relaylens::window {

/// Shows the past when that is asked for, and says so for as long as it is there.
class TimeBar : public QFrame {
    Q_OBJECT

public:
    TimeBar(state::ViewState& view_state, std::filesystem::path history_file, QWidget* parent = nullptr);

    void go_to(WallTime time);
    /// To the newest thing recorded. Does nothing if there is none. From then on, that moment stands in for
    /// the present whenever no server is live.
    void go_to_last_recorded();
    void ask_for_time();
    void return_to_live();

Q_SIGNALS:
    /// Plain text.
    void problem(const QString& message);

private:
    /// Without a time, the last.
    void read(std::optional<WallTime> time);
    void refresh();
    void follow_live_servers();

    state::ViewState& view_state_;
    std::filesystem::path history_file_;
    theme::Label* moment_;
    theme::Label* remark_;
    QPushButton* back_;
    bool falls_back_to_last_ = false;
    bool at_last_ = false;
    bool had_live_servers_ = false;
    std::optional<WallTime> wanted_next_;
    items::JobRunner job_;
};

} // namespace relaylens::window
