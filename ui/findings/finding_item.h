#pragma once

#include "models/trace/transaction_link.h"
#include "ui/state/view_state.h"
#include "ui/theme/controls.h"

namespace relaylens::findings {

/// One finding, with its evidence and what can be done about it.
class FindingItem : public QWidget {
    Q_OBJECT

public:
    explicit FindingItem(state::ViewState& view_state, QWidget* parent = nullptr);

    void set_finding(const replication::Finding& finding);
    const replication::Finding& finding() const { return finding_; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    QWidget* make_repair_box();
    QString as_text() const;

    state::ViewState& view_state_;
    replication::Finding finding_;
    std::optional<trace::Question> question_;
    std::optional<trace::TransactionLink> link_;
    bool folded_ = false;
    theme::Label* sign_;
    theme::Label* summary_;
    theme::Label* evidence_;
    theme::Label* origin_;
    theme::Label* sql_;
    QPushButton* show_evidence_;
    QPushButton* open_transaction_;
    QPushButton* show_repair_;
    QPushButton* mute_;
    QWidget* repair_box_;
};

} // namespace relaylens::findings
