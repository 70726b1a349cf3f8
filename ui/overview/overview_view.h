#pragma once

#include "ui/overview/lag_panel.h"
#include "ui/topology/topology_panel.h"

namespace relaylens::overview {

/// Topology, findings, the lag chart and the selected server.
class OverviewView : public QWidget {
    Q_OBJECT

public:
    OverviewView(state::ViewState& view_state, ReadRecord read, QWidget* parent = nullptr);

    const LagPanel& lag() const { return *lag_; }
    topology::TopologyPanel& topology() const { return *topology_; }

private:
    topology::TopologyPanel* topology_;
    LagPanel* lag_;
};

} // namespace relaylens::overview
