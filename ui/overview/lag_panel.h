#pragma once

#include "ui/overview/lag_plot.h"
#include "ui/theme/card.h"
#include "ui/theme/latest_job.h"
#include "ui/theme/messages.h"

#include <QDeadlineTimer>

namespace relaylens::charts {
class LagChart;
class Legend;
} // namespace relaylens::charts

namespace relaylens::overview {

/// Called on another thread.
using ReadChart = std::function<history::Chart(const history::ChartQuery&, const std::stop_token&)>;

/// The lag chart, kept up to date from the history.
class LagPanel : public theme::Card {
    Q_OBJECT

public:
    LagPanel(board::Board& board, ReadChart read_chart, QWidget* parent = nullptr);

    Duration span() const { return span_; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    void follow_board();
    void reload();
    void show_chart(const history::Chart& chart, history::TimeRange range);

    const board::Board& board_;
    ReadChart read_chart_;
    LagPlotter plotter_;
    Duration span_;
    QDeadlineTimer rest_; ///< Until when the history is not read again.
    charts::Legend* legend_;
    theme::Notice* notice_;
    charts::LagChart* chart_;
    theme::LatestJob job_;
};

} // namespace relaylens::overview
