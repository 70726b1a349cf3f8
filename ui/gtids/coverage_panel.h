#pragma once

#include "models/items/job_runner.h"
#include "ui/gtids/coverage_model.h"
#include "ui/theme/card.h"
#include "ui/theme/messages.h"

class QTableView;

namespace relaylens::gtids {

/// Servers against origins, for the servers that are linked to the selected one.
class CoveragePanel : public theme::Card {
    Q_OBJECT

public:
    explicit CoveragePanel(state::ViewState& view_state, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void show_coverage(const std::shared_ptr<const GtidCoverage>& coverage);
    void copy(Part part) const;

    state::ViewState& view_state_;
    CoverageModel* model_;
    QTableView* table_;
    theme::EmptyState* empty_;
    items::JobRunner job_;
};

} // namespace relaylens::gtids
