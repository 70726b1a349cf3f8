#pragma once

#include "ui/board/board.h"

#include <QWidget>

namespace relaylens::gtids {

/// Who has which transactions, and the comparison of two sets.
class GtidsView : public QWidget {
    Q_OBJECT

public:
    explicit GtidsView(board::Board& board, QWidget* parent = nullptr);
};

} // namespace relaylens::gtids
