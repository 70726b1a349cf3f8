#pragma once

#include "ui/findings/finding_id.h"
#include "ui/state/appearance.h"
#include "ui/theme/card.h"
#include "ui/theme/messages.h"

class QScrollArea;
class QVBoxLayout;

namespace relaylens::findings {

class FindingItem;

/// "1 critical · 3 warnings", in the tone of the worst. Empty if there are none but muted ones.
state::Phrase tally_of(const replication::Snapshot& snapshot);

/// The findings on show, worst first and muted ones last.
class FindingsPanel : public theme::Card {
    Q_OBJECT

public:
    explicit FindingsPanel(state::ViewState& view_state, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;

private:
    static constexpr std::size_t page_size = 20;

    void refresh();
    void show_items(std::span<const replication::Finding* const> findings);
    void show_all_clear();

    state::ViewState& view_state_;
    theme::EmptyState* all_clear_;
    QScrollArea* scroller_;
    QVBoxLayout* list_;
    QPushButton* show_muted_;
    QPushButton* show_more_;
    std::size_t limit_ = page_size;
    std::multimap<FindingId, FindingItem*> items_;
};

} // namespace relaylens::findings
