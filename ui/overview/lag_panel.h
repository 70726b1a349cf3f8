#pragma once

#include "models/history/changes.h"
#include "models/history/stream_activity.h"
#include "models/items/job_runner.h"
#include "ui/overview/lag_plot.h"
#include "ui/theme/card.h"
#include "ui/theme/messages.h"

#include <QTimer>

class QMenu;

namespace relaylens::charts {
class LagChart;
class Legend;
} // namespace relaylens::charts

namespace relaylens::overview {

/// What the history holds for a chart.
struct Record {
    history::Chart chart;
    history::Changes changes;
    std::vector<history::StreamActivity> activity;
};

/// Called on another thread, perhaps after the panel has gone.
using ReadRecord = std::function<Record(const history::ChartQuery&, const std::stop_token&)>;

/// The lag chart, kept up to date from the history. It also holds the time cursor.
class LagPanel : public theme::Card {
    Q_OBJECT

public:
    LagPanel(state::ViewState& view_state, ReadRecord read, QWidget* parent = nullptr);

    Duration span() const { return span_; }
    /// Empty while the chart follows the present.
    std::optional<WallTime> end() const { return end_; }
    /// The legend and the chart.
    QWidgetList picture() const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    void fill_options(QMenu& menu);
    void choose_preset(int preset);
    void choose_range(const history::TimeRange& range);
    void follow_view_state();
    void follow_time_cursor();
    /// These read again: as soon as the last reading is done, or after the rest that follows it.
    void reload();
    void reload_when_rested();
    void read();
    void show_record(const Record& record, history::TimeRange range);

    const state::ViewState& view_state_;
    ReadRecord read_;
    LagPlotter plotter_;
    QButtonGroup* presets_ = nullptr;
    int preset_ = 0;
    Duration span_;
    std::optional<WallTime> end_;       ///< Empty while the chart follows the present.
    std::optional<WallTime> last_time_; ///< Of the time cursor.
    bool outdated_ = false;
    bool urgent_ = false;
    QTimer rest_;
    charts::Legend* legend_;
    theme::Notice* notice_;
    charts::LagChart* chart_;
    items::JobRunner job_;
};

} // namespace relaylens::overview
