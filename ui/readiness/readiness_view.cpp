#include "ui/readiness/readiness_view.h"

#include "models/findings/readiness/advice.h"
#include "ui/readiness/account_field.h"
#include "ui/readiness/binlog_page.h"
#include "ui/readiness/checklist_page.h"
#include "ui/readiness/settings_page.h"
#include "ui/theme/messages.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QStackedWidget>

namespace relaylens::readiness {

using namespace Qt::StringLiterals;

/// All that the view shows of one snapshot, worked out away from the GUI's thread.
struct ReadinessView::Contents {
    std::map<Section, Entries> entries;
    std::map<Section, QString> tallies;
    std::vector<Route> routes;
    Comparison comparison;
    bool past = false;

    void add_checklists(const replication::Snapshot& snapshot, const CdcGrants& grants,
                        std::span<const Route> shown_routes) {
        const auto advice = advice_lines(snapshot);
        entries[Advice] = advice_entries(advice);
        tallies[Advice] =
            QString::number(std::ranges::count(entries[Advice], theme::Tone::Accent, &Entry::tone));
        const auto add = [&](Section section, const Checklist& checklist, Order order) {
            entries[section] = entries_of(checklist.lines, order);
            tallies[section] = tally_of(checklist.lines);
        };
        add(Cdc, cdc_checklist(snapshot, grants), Order::WorstFirst);
        add(Failover, failover_checklist(snapshot), Order::AsGiven);
        auto gtid = gtid_checklist(snapshot);
        add(Gtid, gtid, Order::WorstFirst);
        routes = std::move(gtid.routes);
        keep_markers(routes, shown_routes);
        entries[OnlineRoute] = route_entries(routes, "online");
        entries[OfflineRoute] = route_entries(routes, "offline");
    }
};

ReadinessView::ReadinessView(state::ViewState& view_state, monitor::FindDefinition find_definition)
    : view_state_(view_state), account_(new AccountField(view_state, std::move(find_definition))),
      settings_(new SettingsPage), binlog_(new BinlogPage), state_(new theme::EmptyState),
      back_to_live_(state_->add_button(tr("Show the present"))), sections_(new QButtonGroup(this)),
      pages_(new QStackedWidget) {
    using Kind = ChecklistPage::Kind;
    const auto add_page = [&](Section section, Kind kind, const QString& title, const QString& subtitle) {
        pages_->addWidget(checklists_[section] = new ChecklistPage(view_state, kind, title, subtitle));
    };
    add_page(Advice, Kind::Advice, tr("Advice"), tr("Settings worth changing. None is an alarm."));
    add_page(Cdc, Kind::Checks, tr("CDC"), tr("Can Debezium or Airbyte read this server?"));
    add_page(Gtid, Kind::Checks, tr("GTIDs"), tr("Where each server stands on the way to auto-positioning"));
    add_page(OnlineRoute, Kind::Steps, tr("Online route"),
             tr("To auto-positioning, with no restart and no pause in writes"));
    add_page(OfflineRoute, Kind::Steps, tr("Offline route"),
             tr("To auto-positioning, with writes stopped and a restart"));
    add_page(Failover, Kind::Checks, tr("Failover"), tr("What promoting each replica now would mean"));
    for (auto* page : std::initializer_list<QWidget*>{settings_, binlog_, state_})
        pages_->addWidget(page);
    checklists_[Advice]->set_empty_message(tr("No advice"),
                                           tr("Every setting that is looked at is as it should be."));
    checklists_[Cdc]->add_controls(account_);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::gap, theme::gap, theme::gap, theme::gap);
    layout->setSpacing(theme::gap);
    layout->addWidget(make_sections());
    layout->addWidget(pages_, 1);

    connect(&view_state, &state::ViewState::changed, this, &ReadinessView::refresh);
    connect(account_, &AccountField::grants_changed, this, &ReadinessView::refresh);
    connect(sections_, &QButtonGroup::idClicked, this, &ReadinessView::show_section);
    connect(back_to_live_, &QPushButton::clicked, this, &ReadinessView::present_requested);
    show_section();
}

QWidget* ReadinessView::make_sections() {
    captions_ = {tr("Advice"),        tr("CDC"),      tr("GTID mode"), tr("Online route"),
                 tr("Offline route"), tr("Failover"), tr("Settings"),  tr("Binlog formats")};
    auto* row = new QHBoxLayout(new QWidget);
    row->setContentsMargins({});
    for (int section = 0; const auto& caption : std::as_const(captions_)) {
        auto* button = theme::button(caption);
        button->setCheckable(true);
        button->setChecked(section == Advice);
        sections_->addButton(button, section++);
        row->addWidget(button);
    }
    row->addStretch();
    for (const auto route : {OnlineRoute, OfflineRoute})
        sections_->button(route)->hide();
    return row->parentWidget();
}

void ReadinessView::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    // What it showed last may be hours old.
    loaded_ = false;
    refresh();
}

void ReadinessView::refresh() {
    if (!isVisible())
        return;
    show_section();
    outdated_ = job_.busy();
    if (outdated_)
        return;
    job_.start(
        [snapshot = view_state_.shared_snapshot(), servers = view_state_.servers(),
         grants = account_->grants(), routes = routes_,
         past = view_state_.past().has_value()](const std::stop_token&) {
            auto contents =
                std::make_shared<Contents>(Contents{.comparison = compare_settings(servers), .past = past});
            if (!past)
                contents->add_checklists(*snapshot, *grants, routes);
            contents->tallies[Settings] = tr("≠ %1").arg(
                std::ranges::count(contents->comparison.rows, true, &Comparison::Row::differs));
            return contents;
        },
        [this](const items::Result<std::shared_ptr<Contents>>& contents) {
            if (contents)
                show_contents(**contents);
        });
}

void ReadinessView::show_contents(Contents& contents) {
    for (const auto route : {OnlineRoute, OfflineRoute}) {
        const bool remains = !contents.entries[route].empty();
        sections_->button(route)->setVisible(remains);
        if (!remains && sections_->checkedId() == route)
            sections_->button(Gtid)->setChecked(true);
    }
    for (const auto& [section, page] : checklists_)
        page->set_entries(std::move(contents.entries[section]));
    for (int section = 0; section < captions_.size(); ++section)
        sections_->button(section)->setText(
            (captions_[section] + u"  "_s + contents.tallies[static_cast<Section>(section)]).trimmed());
    settings_->set_comparison(std::move(contents.comparison), contents.past);
    binlog_->show_servers(view_state_.servers());
    routes_ = std::move(contents.routes);
    loaded_ = contents.past == view_state_.past().has_value();
    show_section();
    if (outdated_)
        refresh();
}

void ReadinessView::show_section() {
    const int section = sections_->checkedId();
    const bool too_late = view_state_.past() && section < Settings;
    const bool connecting =
        !view_state_.past() && std::ranges::all_of(view_state_.servers(), [](const state::Server* server) {
            return server->contact == replication::Contact::Connecting;
        });
    back_to_live_->setVisible(too_late);
    if (too_late)
        state_->set_message(tr("Checklists are about the present"),
                            tr("Their SQL has to fit the servers as they are now. Settings shows what was "
                               "recorded at this time."));
    else if (view_state_.servers().empty())
        state_->set_message(tr("No servers"),
                            tr("Add one, to learn whether it is ready for CDC, GTIDs and failover."));
    else
        state_->set_message(tr("Reading the servers' settings…"));
    const bool ready = section == Binlog || (loaded_ && !too_late && !connecting);
    pages_->setCurrentWidget(ready ? pages_->widget(section) : state_);
}

} // namespace relaylens::readiness
