#pragma once

#include "models/findings/readiness/checklist.h"
#include "models/items/job_runner.h"
#include "models/monitor/cdc_grants.h"
#include "ui/state/view_state.h"

#include <QWidget>

class QButtonGroup;
class QPushButton;
class QStackedWidget;

namespace relaylens::theme {
class EmptyState;
} // namespace relaylens::theme

namespace relaylens::readiness {

class AccountField;
class BinlogPage;
class ChecklistPage;
class SettingsPage;

/// Advice, the checklists for CDC, GTIDs and failover, and the servers' settings side by side.
class ReadinessView : public QWidget {
    Q_OBJECT

public:
    ReadinessView(state::ViewState& view_state, monitor::FindDefinition find_definition);

Q_SIGNALS:
    /// The user wants to leave the past.
    void present_requested();

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum Section { Advice, Cdc, Gtid, OnlineRoute, OfflineRoute, Failover, Settings, Binlog };
    struct Contents;

    QWidget* make_sections();
    void refresh();
    void show_contents(Contents& contents);
    void show_section();

    state::ViewState& view_state_;
    AccountField* account_;
    std::map<Section, ChecklistPage*> checklists_;
    SettingsPage* settings_;
    BinlogPage* binlog_;
    theme::EmptyState* state_;
    QPushButton* back_to_live_;
    QButtonGroup* sections_;
    QStringList captions_;
    QStackedWidget* pages_;
    std::vector<Route> routes_; ///< Those that are shown.
    bool loaded_ = false;
    bool outdated_ = false; ///< Something changed while the job ran.
    items::JobRunner job_;
};

} // namespace relaylens::readiness
