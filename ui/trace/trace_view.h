#pragma once

#include "models/items/job_runner.h"
#include "models/trace/why/answer.h"
#include "ui/state/view_state.h"
#include "ui/theme/controls.h"

class QBoxLayout;

namespace relaylens::theme {
class Card;
}

namespace relaylens::tracing {

class RepairsCard;
class TransactionCard;
class WorkersCard;

/// The answer to one question, with its transaction and its repairs. It holds still while it is read, and
/// is worked out anew only when the time cursor moves or the matter itself changes.
class TraceView : public QWidget {
    Q_OBJECT

public:
    TraceView(state::ViewState& view_state, QWidget* parent = nullptr);

    /// With `awaits_past`, the view state is about to show the moment that is meant.
    void ask(const trace::Question& question, bool awaits_past = false);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* make_answer_card();
    void follow_view_state();
    void work_out();
    void show_answer(const std::shared_ptr<const trace::Answer>& answer, bool loading);

    state::ViewState& view_state_;
    trace::Inquiry inquiry_;
    bool asked_ = false;
    bool awaits_past_ = false;

    theme::Card* answer_card_ = nullptr;
    theme::Label* state_;
    theme::Label* sentence_;
    theme::Label* evidence_;
    QBoxLayout* links_;
    TransactionCard* transaction_;
    RepairsCard* repairs_;
    WorkersCard* workers_;
    QWidget* main_side_;
    QWidget* advice_side_ = nullptr;
    items::JobRunner job_;
};

} // namespace relaylens::tracing
