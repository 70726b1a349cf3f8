#pragma once

#include "ui/state/view_state.h"
#include "ui/theme/card.h"

namespace relaylens::topology {

/// The servers as a graph or as a table.
class TopologyPanel : public theme::Card {
    Q_OBJECT

public:
    explicit TopologyPanel(state::ViewState& view_state, QWidget* parent = nullptr);

    bool shows_table() const;
    void show_table();

private:
    QButtonGroup* forms_;
};

} // namespace relaylens::topology
