#pragma once

#include "models/items/job_runner.h"
#include "models/trace/why/workers_outlook.h"
#include "ui/state/view_state.h"
#include "ui/theme/card.h"
#include "ui/theme/controls.h"

namespace relaylens::tracing {

class SpeedUpChart;

/// What 1 to 64 workers could gain, beside those that the replica has.
class WorkersCard : public theme::Card {
    Q_OBJECT

public:
    explicit WorkersCard(const state::ViewState& view_state, QWidget* parent = nullptr);

    /// `start` is that of `workers_outlook`.
    void weigh(const trace::Inquiry& inquiry, const std::string& start);
    /// Ends the reading, and shows `text` in place of a result.
    void show_message(const QString& text, theme::Tone tone = theme::Tone::Muted);

private:
    void show_outlook(const trace::WorkersOutlook& outlook);

    const state::ViewState& view_state_;
    theme::Label* sentence_;
    SpeedUpChart* chart_;
    theme::Label* basis_;
    items::JobRunner job_;
};

} // namespace relaylens::tracing
