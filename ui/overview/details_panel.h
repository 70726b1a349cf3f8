#pragma once

#include "ui/overview/facts.h"
#include "ui/theme/card.h"
#include "ui/theme/messages.h"

class QTableWidget;

namespace relaylens::overview {

/// All that is known of the selected server, and what can be done with it.
class DetailsPanel : public theme::Card {
    Q_OBJECT

public:
    explicit DetailsPanel(state::ViewState& view_state, QWidget* parent = nullptr);

private:
    void refresh();
    void show_facts();
    QString advice_on(const state::Server& server) const;
    QString value_to_copy(int row) const;
    void copy_all() const;

    state::ViewState& view_state_;
    theme::Notice* notice_;
    QTableWidget* table_;
    std::array<QPushButton*, 2> buttons_{};
    std::vector<Fact> facts_;
};

} // namespace relaylens::overview
