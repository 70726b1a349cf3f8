#include "ui/readiness/settings_page.h"

#include "ui/theme/column_fit.h"
#include "ui/theme/messages.h"
#include "ui/theme/tables.h"
#include "ui/theme/text.h"

#include <QAbstractTableModel>
#include <QButtonGroup>
#include <QHeaderView>
#include <QTableView>

namespace relaylens::readiness {

using theme::qt;
using theme::Tone;

/// A row for each setting and a column for each server. The names of both stay in sight as headers.
class ComparisonModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void set_comparison(Comparison comparison) {
        if (comparison == comparison_)
            return;
        beginResetModel();
        comparison_ = std::move(comparison);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(comparison_.rows.size());
    }
    int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(comparison_.servers.size());
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid())
            return {};
        const auto& row = comparison_.rows.at(index.row());
        const auto& value = row.values.at(index.column());
        const bool odd = value && value != row.usual;
        const QString text = !value           ? SettingsPage::tr("absent")
                             : value->empty() ? SettingsPage::tr("empty")
                                              : qt(*value);
        switch (role) {
        case Qt::DisplayRole: return odd ? SettingsPage::tr("≠ %1").arg(text) : text;
        case Qt::ToolTipRole: return theme::plain_tooltip(text);
        case Qt::ForegroundRole:
            return theme::color(odd ? Tone::Warning : value && !value->empty() ? Tone::Normal : Tone::Muted);
        default: return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (role == Qt::ToolTipRole && orientation == Qt::Horizontal)
            return theme::plain_tooltip(qt(comparison_.servers.at(section)));
        if (role != Qt::DisplayRole)
            return {};
        return qt(orientation == Qt::Horizontal ? comparison_.servers.at(section)
                                                : comparison_.rows.at(section).setting);
    }

private:
    Comparison comparison_;
};

SettingsPage::SettingsPage()
    : Card(tr("Settings")), model_(new ComparisonModel(this)),
      scope_(add_choices({tr("That differ"), tr("All")})), table_(new QTableView),
      empty_(new theme::EmptyState) {
    table_->setAccessibleName(tr("Settings by server"));
    table_->setModel(model_);
    constexpr int max_lines = 8;
    theme::style_table(*table_, max_lines);
    theme::fit_columns(*table_, {.weights = {1}, .narrowest = 26});
    table_->setSelectionBehavior(QTableView::SelectItems);
    table_->setCornerButtonEnabled(false);
    table_->verticalHeader()->show();
    table_->verticalHeader()->setHighlightSections(false);
    table_->verticalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignTop);
    add_body(table_);
    add_body(empty_);
    connect(scope_, &QButtonGroup::idClicked, this, &SettingsPage::refresh);
    refresh();
}

void SettingsPage::set_comparison(Comparison comparison, bool recorded) {
    set_subtitle(recorded ? tr("As recorded. The history keeps only the main ones.")
                          : tr("≠ marks a value that most servers do not share."));
    comparison_ = std::move(comparison);
    refresh();
}

void SettingsPage::refresh() {
    auto shown = comparison_;
    if (scope_->checkedId() == 0)
        std::erase_if(shown.rows, [](const Comparison::Row& row) { return !row.differs; });
    if (shown.servers.empty())
        empty_->set_message(tr("No settings"), tr("None are known of any server at this time."));
    else if (shown.servers.size() == 1)
        empty_->set_message(tr("Nothing to compare"),
                            tr("Only one server answers. Choose All to see its settings."));
    else
        empty_->set_message(tr("No differences"), tr("The servers agree on every setting that is compared."));
    table_->setVisible(!shown.rows.empty());
    empty_->setVisible(shown.rows.empty());
    model_->set_comparison(std::move(shown));
}

} // namespace relaylens::readiness
