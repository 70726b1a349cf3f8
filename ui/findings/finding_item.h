#pragma once

#include "models/items/job_runner.h"
#include "models/trace/why/answer.h"
#include "ui/state/view_state.h"
#include "ui/theme/controls.h"
#include "ui/theme/snippet.h"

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
    void show_repair();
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

    QPushButton* show_evidence_;
    QPushButton* open_transaction_;
    QPushButton* show_repair_;
    QPushButton* mute_;
    theme::Snippet* repair_;
    items::JobRunner answering_;
    /// What the repair on show was worked out for, if that took the servers.
    std::optional<trace::Inquiry> answered_;
};

} // namespace relaylens::findings
