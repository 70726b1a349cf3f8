#pragma once

#include "models/log/index/gap.h"

#include <QPushButton>

namespace relaylens::events {

/// Counts the gaps of a capture, and offers to show or fetch each. Hidden while there are none.
class GapButton : public QPushButton {
    Q_OBJECT

public:
    explicit GapButton(QWidget* parent = nullptr);

    void set_gaps(std::vector<log::Gap> gaps);

Q_SIGNALS:
    void show_wanted(const relaylens::log::Gap& gap);
    void fetch_wanted(const relaylens::log::Gap& gap);

private:
    void fill_menu();

    std::vector<log::Gap> gaps_;
};

} // namespace relaylens::events
