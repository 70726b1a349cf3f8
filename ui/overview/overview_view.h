#pragma once

#include "ui/overview/lag_panel.h"

namespace relaylens::overview {

/// Topology, findings, the lag chart and the selected server.
class OverviewView : public QWidget {
    Q_OBJECT

public:
    OverviewView(board::Board& board, ReadChart read_chart, QWidget* parent = nullptr);

    Duration chart_span() const { return lag_->span(); }

private:
    LagPanel* lag_;
};

} // namespace relaylens::overview
