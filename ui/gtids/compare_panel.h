#pragma once

#include "models/items/job_runner.h"
#include "ui/state/appearance.h"
#include "ui/state/view_state.h"
#include "ui/theme/card.h"
#include "ui/theme/controls.h"

class QComboBox;
class QPlainTextEdit;

namespace relaylens::gtids {

/// What each of two servers, or pasted sets, has that the other lacks.
class ComparePanel : public theme::Card {
    Q_OBJECT

public:
    explicit ComparePanel(const state::ViewState& view_state, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Side {
        QComboBox* choice = nullptr;
        QPlainTextEdit* pasted = nullptr;
        theme::Label* count = nullptr;
        QPlainTextEdit* surplus = nullptr;
        QPushButton* copy = nullptr;
        std::string surplus_text;
    };
    struct Surplus {
        gtid::GtidSet set;
        std::string text;
    };

    QWidget* make_side(Side& side, const QString& name);
    const state::Server* server_of(const Side& side) const;
    void offer_servers();
    void follow_view_state();
    void compare();
    void show_no_result(const state::Phrase& reason);
    void show_surplus(Side& side, const Surplus& surplus);
    void show_verdict(bool left_has_more, bool right_has_more);

    const state::ViewState& view_state_;
    std::vector<std::pair<state::ServerKey, std::string>> offered_;
    bool chosen_by_user_ = false;
    theme::Label* verdict_;
    std::array<Side, 2> sides_;
    items::JobRunner job_;
};

} // namespace relaylens::gtids
