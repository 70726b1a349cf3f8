#pragma once

#include "models/findings/readiness/comparison.h"
#include "ui/theme/card.h"

class QTableView;

namespace relaylens::theme {
class EmptyState;
} // namespace relaylens::theme

namespace relaylens::readiness {

class ComparisonModel;

/// The servers' settings side by side, with the values that stand out marked.
class SettingsPage : public theme::Card {
    Q_OBJECT

public:
    SettingsPage();

    /// `recorded` if it comes from the history.
    void set_comparison(Comparison comparison, bool recorded);

private:
    void refresh();

    Comparison comparison_;
    ComparisonModel* model_;
    QButtonGroup* scope_;
    QTableView* table_;
    theme::EmptyState* empty_;
};

} // namespace relaylens::readiness
