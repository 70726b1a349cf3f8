#pragma once

#include "models/items/job_runner.h"
#include "models/monitor/cdc_grants.h"
#include "ui/state/view_state.h"
#include "ui/theme/controls.h"

class QLineEdit;

namespace relaylens::readiness {

/// Takes the name of the CDC account, and reads its grants from the servers when the user asks.
class AccountField : public QWidget {
    Q_OBJECT

public:
    AccountField(state::ViewState& view_state, monitor::FindDefinition find_definition);

    /// Never null.
    const std::shared_ptr<const CdcGrants>& grants() const { return grants_; }

Q_SIGNALS:
    void grants_changed();

private:
    void read();
    void show_grants(CdcGrants grants, const QString& status, theme::Tone tone = theme::Tone::Muted);

    state::ViewState& view_state_;
    monitor::FindDefinition find_definition_;
    QLineEdit* name_;
    theme::ElidedLabel* status_;
    std::shared_ptr<const CdcGrants> grants_ = std::make_shared<CdcGrants>();
    items::JobRunner job_;
};

} // namespace relaylens::readiness
