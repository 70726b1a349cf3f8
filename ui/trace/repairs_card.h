#pragma once

#include "models/trace/why/answer.h"
#include "ui/theme/card.h"

namespace relaylens::tracing {

/// What can be done, with SQL to copy. Hidden if there is nothing.
class RepairsCard : public theme::Card {
    Q_OBJECT

public:
    explicit RepairsCard(QWidget* parent = nullptr);

    void show_repairs(const std::vector<trace::Repair>& repairs, const trace::Inquiry& inquiry);

private:
    QBoxLayout* column_;
};

} // namespace relaylens::tracing
