#pragma once

#include "ui/board/board.h"
#include "ui/theme/card.h"

namespace relaylens::topology {

/// The servers as a graph or as a table.
class TopologyPanel : public theme::Card {
    Q_OBJECT

public:
    explicit TopologyPanel(board::Board& board, QWidget* parent = nullptr);

    bool shows_table() const;
    void show_table();

private:
    QButtonGroup* forms_;
};

} // namespace relaylens::topology
