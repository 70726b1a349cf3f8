#pragma once

#include "models/items/job_runner.h"
#include "models/trace/reach/delays.h"
#include "ui/state/appearance.h"
#include "ui/theme/controls.h"

#include <QFrame>

class QGridLayout;

namespace relaylens::tracing {

/// Says which servers a transaction has reached by now. Hidden while there is nothing to say.
class ReachStrip : public QFrame {
    Q_OBJECT

public:
    ReachStrip(const state::ViewState& view_state, QWidget* parent = nullptr);

    void set_transaction(std::optional<trace::TransactionPlace> transaction);
    /// Has each replica look up when it committed the transaction.
    void measure_delays();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    /// Puts the labels in one line or two, and returns how many servers can be named.
    std::size_t arrange_for(const std::vector<trace::Arrival>& arrivals);
    void refresh();
    state::Phrase phrase_for(const trace::Arrival& arrival) const;

    const state::ViewState& view_state_;
    std::optional<trace::TransactionPlace> transaction_;
    trace::Delays delays_;
    std::array<theme::ElidedLabel*, 4> servers_{};
    QGridLayout* grid_;
    int columns_ = 0;
    theme::Label* others_;
    QPushButton* measure_;
    items::JobRunner job_;
};

} // namespace relaylens::tracing
