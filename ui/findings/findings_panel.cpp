#include "ui/findings/findings_panel.h"

#include "models/base/text.h"
#include "models/report/words/health_checks.h"
#include "models/topology/graph.h"
#include "ui/findings/finding_item.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QScrollArea>

namespace relaylens::findings {

using namespace Qt::StringLiterals;
using replication::Finding;
using replication::Severity;
using theme::Tone;

state::Phrase tally_of(const replication::Snapshot& snapshot) {
    const auto count = [&](Severity severity) {
        return std::ranges::count_if(snapshot.findings, [&](const Finding& finding) {
            return finding.severity == severity && !finding.muted;
        });
    };
    QStringList parts;
    if (count(Severity::Critical) > 0)
        parts.append(FindingsPanel::tr("%1 critical").arg(count(Severity::Critical)));
    if (count(Severity::Warning) > 0)
        parts.append(theme::qt(format_count(count(Severity::Warning), "warning")));
    return {parts.join(u" · "_s), count(Severity::Critical) > 0 ? Tone::Bad : Tone::Warning};
}

FindingsPanel::FindingsPanel(state::ViewState& view_state, QWidget* parent)
    : Card(tr("Findings"), parent), view_state_(view_state), all_clear_(new theme::EmptyState),
      scroller_(new QScrollArea), list_(new QVBoxLayout), show_muted_(theme::button({})),
      show_more_(theme::button({}, theme::ButtonKind::Link)) {
    auto* content = new QWidget;
    content->setBackgroundRole(QPalette::Base);
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins({});
    list_->setSpacing(0);
    column->addLayout(list_);
    column->addWidget(show_more_, 0, Qt::AlignHCenter);
    column->addStretch(1);
    scroller_->setWidget(content);
    scroller_->setWidgetResizable(true);
    scroller_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    add_body(all_clear_);
    add_body(scroller_);
    show_muted_->setCheckable(true);
    add_tool(show_muted_);

    connect(&view_state, &state::ViewState::changed, this, &FindingsPanel::refresh);
    connect(show_muted_, &QPushButton::toggled, this, &FindingsPanel::refresh);
    connect(show_more_, &QPushButton::clicked, this, [this] {
        limit_ += page_size;
        refresh();
    });
}

void FindingsPanel::showEvent(QShowEvent* event) {
    Card::showEvent(event);
    refresh();
}

void FindingsPanel::refresh() {
    if (!isVisible())
        return;
    std::vector<const Finding*> findings;
    std::vector<const Finding*> muted;
    for (const auto& finding : view_state_.snapshot().findings)
        (finding.muted ? muted : findings).push_back(&finding);
    if (show_muted_->isChecked())
        findings.append_range(muted);

    set_subtitle(tally_of(view_state_.snapshot()).text);
    show_muted_->setText(tr("%1 muted").arg(muted.size()));
    show_muted_->setVisible(!muted.empty());
    const std::size_t shown = std::min(findings.size(), limit_);
    show_more_->setText(tr("%1 more…").arg(findings.size() - shown));
    show_more_->setVisible(shown < findings.size());
    show_items(std::span(findings).first(shown));

    scroller_->setVisible(!findings.empty());
    all_clear_->setVisible(findings.empty());
    if (findings.empty())
        show_all_clear();
}

void FindingsPanel::show_items(std::span<const Finding* const> findings) {
    // Items live as long as their findings, so that the focus and an open repair stay where they are.
    auto leftovers = std::exchange(items_, {});
    for (int place = 0; const auto* finding : findings) {
        const auto kept = leftovers.extract(id_of(*finding));
        auto* item = kept ? kept.mapped() : new FindingItem(view_state_);
        items_.emplace(id_of(*finding), item);
        if (list_->indexOf(item) != place) {
            list_->removeWidget(item);
            list_->insertWidget(place, item);
        }
        item->set_finding(*finding);
        ++place;
    }
    for (auto* item : leftovers | std::views::values) {
        item->hide();
        item->deleteLater();
    }
}

void FindingsPanel::show_all_clear() {
    const auto silent = std::ranges::count_if(view_state_.servers(), [](const state::Server* server) {
        return replication::is_monitored(*server) && !replication::is_answering(*server);
    });
    const auto checks = report::health_checks(view_state_.snapshot());
    const auto unknown =
        std::ranges::find(checks, replication::CheckResult::Unknown, &replication::Check::result);
    const QString doubt = unknown == checks.end() ? QString() : theme::qt(printable(unknown->summary));
    if (view_state_.past() && !view_state_.past()->recorded)
        all_clear_->set_message(tr("Nothing was recorded then"), {}, Tone::Muted);
    else if (silent > 0)
        all_clear_->set_message(tr("Nothing found so far"),
                                tr("No answer from %1.").arg(theme::qt(format_count(silent, "server"))),
                                Tone::Muted);
    else if (!view_state_.snapshot().findings.empty())
        all_clear_->set_message(tr("All findings are muted"), doubt, Tone::Muted);
    else if (!doubt.isEmpty())
        all_clear_->set_message(tr("Nothing found so far"), doubt, Tone::Muted);
    else
        all_clear_->set_message(theme::sign(Tone::Good) + u' ' + tr("No problems found"),
                                tr("Threads, lag, GTIDs and binlogs are checked at every poll."), Tone::Good);
}

} // namespace relaylens::findings
