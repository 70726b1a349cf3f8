#pragma once

#include "models/items/job_runner.h"
#include "ui/findings/finding_id.h"
#include "ui/state/view_state.h"

#include <set>

namespace relaylens::findings {

/// Raises a desktop notification when findings become critical. It quotes only their summaries, which hold
/// no row values.
class Notifier : public QObject {
    Q_OBJECT

public:
    explicit Notifier(const state::ViewState& view_state);

    void set_enabled(bool enabled) { enabled_ = enabled; }

Q_SIGNALS:
    void raised();

private:
    void look_for_news();

    const state::ViewState& view_state_;
    bool enabled_ = true;
    std::set<FindingId> critical_;
    items::JobRunner sender_; ///< Connecting to the session bus blocks.
};

} // namespace relaylens::findings
