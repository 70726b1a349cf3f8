#include "ui/readiness/checklist_page.h"

#include "ui/readiness/entry_details.h"
#include "ui/readiness/entry_model.h"
#include "ui/theme/column_fit.h"
#include "ui/theme/messages.h"
#include "ui/theme/search_field.h"
#include "ui/theme/tables.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QScrollBar>
#include <QSplitter>
#include <QTableView>

namespace relaylens::readiness {

ChecklistPage::ChecklistPage(state::ViewState& view_state, Kind kind, const QString& title,
                             const QString& subtitle)
    : kind_(kind),
      model_(new EntryModel(kind == Kind::Steps ? QStringList{tr("State"), tr("Step"), tr("On"), tr("Do")}
                                                : QStringList{tr("Result"), tr("Check"), tr("Server"),
                                                              tr("Found"), tr("Wanted")},
                            this)),
      list_(new theme::Card(title)), controls_(new QWidget), table_(new QTableView),
      empty_(new theme::EmptyState),
      no_match_(new theme::EmptyState(tr("Nothing matches"), tr("No line has all of these words."))),
      details_(new EntryDetails(view_state, kind == Kind::Advice)) {
    table_->setAccessibleName(title);
    table_->setModel(model_);
    constexpr int max_lines = 4;
    theme::style_table(*table_, max_lines);
    theme::fit_columns(*table_, {kind == Kind::Steps ? std::vector{0, 2, 1, 2} : std::vector{0, 0, 1}});

    auto* search = theme::search_field(tr("Search"));
    list_->set_subtitle(subtitle);
    list_->add_tool(search);
    (new QVBoxLayout(controls_))->setContentsMargins({});
    list_->add_body(controls_, 0);
    for (auto* body : std::initializer_list<QWidget*>{table_, empty_, no_match_})
        list_->add_body(body);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(theme::splitter(Qt::Horizontal, {{list_, 2}, {details_, 1}}));

    connect(search, &QLineEdit::textChanged, this,
            [this](const QString& words) { change_rows([&] { model_->search(words); }); });
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &ChecklistPage::show_selected);
    set_entries({});
}

void ChecklistPage::set_entries(Entries entries) {
    change_rows([&] { model_->set_entries(std::move(entries)); });
}

void ChecklistPage::set_empty_message(const QString& title, const QString& text) {
    empty_->set_message(title, text);
}

void ChecklistPage::add_controls(QWidget* controls) {
    controls_->layout()->addWidget(controls);
}

void ChecklistPage::change_rows(const std::function<void()>& change) {
    const auto current = table_->currentIndex();
    const QString selected = current.isValid() ? model_->entry_at(current.row()).id : QString();
    const int scrolled = table_->verticalScrollBar()->value();
    change();

    const int rows = model_->rowCount();
    if (rows > 0 && !table_->currentIndex().isValid()) {
        const auto first_row = [&](const auto& wanted) {
            int row = 0;
            while (row < rows && !wanted(model_->entry_at(row)))
                ++row;
            return row;
        };
        int row = first_row([&](const Entry& entry) { return entry.id == selected; });
        if (row == rows && kind_ == Kind::Steps)
            row = first_row([](const Entry& entry) { return entry.tone == theme::Tone::Accent; });
        table_->selectRow(row == rows ? 0 : row);
        table_->verticalScrollBar()->setValue(scrolled);
    }
    table_->setVisible(rows > 0);
    details_->setVisible(model_->has_entries());
    empty_->setVisible(!model_->has_entries());
    no_match_->setVisible(rows == 0 && model_->has_entries());
    show_selected();
}

void ChecklistPage::show_selected() {
    const auto current = table_->currentIndex();
    details_->show_entry(current.isValid() ? &model_->entry_at(current.row()) : nullptr);
}

} // namespace relaylens::readiness
