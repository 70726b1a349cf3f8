#pragma once

#include "ui/theme/card.h"
#include "ui/theme/messages.h"
#include "ui/trace/change_list.h"

class QPlainTextEdit;
class QStackedWidget;
class QTableView;
class QTableWidget;

namespace relaylens::tracing {

class ReachStrip;

/// The transactions of an answer: their changes, the selected one in full, and where they have got to.
class TransactionCard : public theme::Card {
    Q_OBJECT

public:
    TransactionCard(state::ViewState& view_state, QWidget* parent = nullptr);

    /// `replica` is the name of the server that was asked about.
    void show_answer(const std::shared_ptr<const trace::Answer>& answer, const QString& replica,
                     bool loading);

protected:
    void changeEvent(QEvent* event) override;

private:
    void show_line();
    void show_fields(const trace::Change& change);

    state::ViewState& view_state_;
    std::shared_ptr<const trace::Answer> answer_;
    QString replica_;
    QPushButton* open_;
    QStackedWidget* pages_;
    theme::EmptyState* message_;
    theme::Label* summary_;
    ChangeList* list_;
    QTableView* changes_;
    QTableWidget* fields_;
    QPlainTextEdit* sql_;
    ReachStrip* reach_;
};

} // namespace relaylens::tracing
