#pragma once

#include "ui/state/view_state.h"

#include <QWidget>

namespace relaylens::gtids {

/// Who has which transactions, and the comparison of two sets.
class GtidsView : public QWidget {
    Q_OBJECT

public:
    explicit GtidsView(state::ViewState& view_state, QWidget* parent = nullptr);
};

} // namespace relaylens::gtids
