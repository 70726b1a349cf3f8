#include "ui/gtids/coverage_panel.h"

#include "models/base/text.h"
#include "ui/gtids/interval_bar.h"
#include "ui/theme/column_fit.h"
#include "ui/theme/search_field.h"
#include "ui/theme/tables.h"
#include "ui/theme/text.h"

#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTableView>

namespace relaylens::gtids {
namespace {

using theme::qt;

class BarDelegate : public QStyledItemDelegate {
public:
    explicit BarDelegate(CoverageModel* model) : QStyledItemDelegate(model), model_(*model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        if (const auto row = model_.row_at(index.row()); row.holding)
            paint_bar(*painter, option.rect.adjusted(theme::gap, 6, -theme::padding, -6), *row.holding,
                      row.range);
    }

private:
    const CoverageModel& model_;
};

class PartLegend : public QWidget {
public:
    QSize sizeHint() const override {
        int width = 0;
        for (const auto part : all_parts)
            width += width_of(part);
        return {width, fontMetrics().height()};
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setPen(theme::colors().muted);
        QRect area = rect();
        for (const auto part : all_parts) {
            paint_part(painter, {area.left(), area.center().y() - 4, 10, 10}, part);
            painter.drawText(area.adjusted(swatch, 0, 0, 0), Qt::AlignVCenter, name_of(part));
            area.translate(width_of(part), 0);
        }
    }

private:
    static constexpr int swatch = 15;
    int width_of(Part part) const {
        return swatch + fontMetrics().horizontalAdvance(name_of(part)) + theme::padding;
    }
};

} // namespace

CoveragePanel::CoveragePanel(state::ViewState& view_state, QWidget* parent)
    : Card(tr("GTIDs"), parent), view_state_(view_state), model_(new CoverageModel(view_state, this)),
      table_(new QTableView), empty_(new theme::EmptyState) {
    table_->setAccessibleName(tr("GTIDs by origin and server"));
    table_->setModel(model_);
    theme::style_table(*table_);
    theme::fit_columns(*table_, {.weights = {3, 3, 2, 3, 0}, .filler = CoverageModel::Bar});
    table_->setItemDelegateForColumn(CoverageModel::Bar, new BarDelegate(model_));
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);
    for (const auto part : all_parts)
        table_->addAction(tr("Copy %1").arg(name_of(part)), this, [this, part] { copy(part); });
    table_->actions().front()->setShortcut(QKeySequence::Copy);
    table_->actions().front()->setShortcutContext(Qt::WidgetShortcut);
    add_body(table_);
    add_body(empty_);
    empty_->hide();

    auto* search = theme::search_field(tr("Search origins"));
    add_tool(new PartLegend);
    add_tool(search);

    const auto follow_link = [this](const QModelIndex& index) {
        if (const auto question = model_->question_at(model_->row_at(index.row())))
            Q_EMIT view_state_.question_asked(*question);
    };
    connect(table_, &QTableView::activated, this, follow_link);
    connect(table_, &QTableView::clicked, this, [follow_link](const QModelIndex& index) {
        if (index.column() == CoverageModel::Link)
            follow_link(index);
    });
    connect(search, &QLineEdit::textChanged, model_, &CoverageModel::search);
    connect(&view_state, &state::ViewState::changed, this, &CoveragePanel::refresh);
}

void CoveragePanel::showEvent(QShowEvent* event) {
    Card::showEvent(event);
    refresh();
}

void CoveragePanel::refresh() {
    // The past comes once, so it must not be skipped as a poll may be.
    if (!isVisible() || (job_.busy() && !view_state_.past()) || !view_state_.selected())
        return;
    job_.restart(
        [snapshot = view_state_.shared_snapshot(),
         member = view_state_.selected()->key](const std::stop_token&) {
            return std::make_shared<const GtidCoverage>(coverage_of(*snapshot, member));
        },
        [this](const items::Result<std::shared_ptr<const GtidCoverage>>& coverage) {
            if (coverage)
                show_coverage(*coverage);
        });
}

void CoveragePanel::show_coverage(const std::shared_ptr<const GtidCoverage>& coverage) {
    model_->set_coverage(coverage);
    const auto* first =
        coverage->holdings.empty() ? nullptr : view_state_.find(coverage->holdings.front().server);
    set_subtitle(first ? tr("%1 around %2 · %3")
                             .arg(qt(format_count(coverage->holdings.size(), "server")), qt(first->name),
                                  qt(format_count(coverage->origins.size(), "origin")))
                       : QString());
    if (view_state_.past() && !view_state_.past()->gtids_time)
        empty_->set_message(tr("No GTIDs"), tr("The history holds none for this time."));
    else if (first)
        empty_->set_message(tr("No GTIDs"),
                            tr("These servers have logged none. MySQL does so with gtid_mode = ON."));
    else
        empty_->set_message(tr("No GTIDs yet"), tr("The selected server has not answered."));
    table_->setVisible(!coverage->origins.empty());
    empty_->setVisible(coverage->origins.empty());
}

void CoveragePanel::copy(Part part) const {
    if (!table_->currentIndex().isValid())
        return;
    const auto row = model_->row_at(table_->currentIndex().row());
    if (!row.holding) {
        QApplication::clipboard()->setText(qt(row.range.origin.text()));
        return;
    }
    gtid::GtidSet set;
    for (const auto& interval : row.holding->intervals(part, row.range.origin))
        set.add(row.range.origin, interval);
    QApplication::clipboard()->setText(qt(text_of(set)));
}

} // namespace relaylens::gtids
