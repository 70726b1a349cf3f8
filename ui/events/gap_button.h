#pragma once

#include "models/capture/index/gap.h"

#include <QPushButton>

namespace relaylens::events {

/// Counts the gaps of a capture, and offers to show or fetch each. Hidden while there are none.
class GapButton : public QPushButton {
    Q_OBJECT

public:
    explicit GapButton(QWidget* parent = nullptr);

    void set_gaps(std::vector<capture::Gap> gaps);

Q_SIGNALS:
    void show_wanted(const relaylens::capture::Gap& gap);
    void fetch_wanted(const relaylens::capture::Gap& gap);

private:
    void fill_menu();

    std::vector<capture::Gap> gaps_;
};

} // namespace relaylens::events
