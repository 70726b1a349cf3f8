#pragma once

#include "ui/readiness/entries.h"
#include "ui/theme/card.h"
#include "ui/theme/snippet.h"

class QPushButton;

namespace relaylens::theme {
class Label;
} // namespace relaylens::theme

namespace relaylens::readiness {

/// One entry in full, with its SQL and its lines for my.cnf ready to be copied.
class EntryDetails : public theme::Card {
    Q_OBJECT

public:
    /// With `can_mute` it offers to mute an entry that is advice.
    EntryDetails(state::ViewState& view_state, bool can_mute);

    /// Null for none.
    void show_entry(const Entry* entry);

private:
    bool can_mute_;
    replication::Check line_;
    QWidget* content_;
    theme::Label* title_;
    theme::Label* values_;
    theme::Label* why_;
    theme::Snippet* sql_;
    theme::Snippet* my_cnf_;
    QPushButton* mute_;
};

} // namespace relaylens::readiness
