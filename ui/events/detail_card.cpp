#include "ui/events/detail_card.h"

#include "models/log/browse/row_history.h"
#include "ui/events/cell_view.h"
#include "ui/events/text_view.h"
#include "ui/theme/text.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QTableView>

namespace relaylens::events {

DetailCard::DetailCard(QWidget* parent)
    : Card({}, parent), message_(new theme::EmptyState), sql_(new TextView(TextView::Syntax::Sql)),
      table_(new QTableView), names_note_(new theme::ElidedLabel), unsafe_note_(new theme::Notice) {
    sql_->setObjectName("statementText");
    sql_->setAccessibleName(tr("Statement"));
    table_->setObjectName("rowTable");
    table_->setAccessibleName(tr("Values"));
    table_->setModel(&model_);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    show_cell_table(*table_);
    names_note_->setObjectName("namesNote");
    names_note_->setContentsMargins(theme::padding, 4, theme::padding, 0);
    add_body(message_);
    unsafe_note_->setObjectName("unsafeNote");
    add_body(unsafe_note_, 0);
    add_body(sql_);
    add_body(table_);
    add_body(names_note_, 0);
    add_actions();

    connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& index) {
                filter_action_->setEnabled(!filter_for_current().empty());
                if (index.isValid())
                    Q_EMIT bytes_selected(model_.content(index).bytes);
            });
    show_message({});
}

void DetailCard::add_actions() {
    const auto copy = [](std::string_view text) { QGuiApplication::clipboard()->setText(theme::qt(text)); };
    const auto open_value = [this] {
        if (table_->currentIndex().isValid())
            show_value(this, model_.title(), model_.content(table_->currentIndex()).text);
    };
    add_local_action(*table_, tr("Copy value"), QKeySequence::Copy,
                     [=, this] { copy(model_.content(table_->currentIndex()).text); });
    add_local_action(*table_, tr("Show whole value"), Qt::Key_Return, open_value);
    filter_action_ = add_local_action(*table_, tr("Filter by this value"), {},
                                      [this] { Q_EMIT filter_wanted(theme::qt(filter_for_current())); });
    connect(table_, &QTableView::doubleClicked, this, open_value);

    sql_->setContextMenuPolicy(Qt::ActionsContextMenu);
    add_local_action(*sql_, tr("Copy selection"), {}, [this] { sql_->copy(); });
    add_local_action(*sql_, tr("Copy whole statement"), {}, [=, this] { copy(model_.detail()->sql); });
}

std::string DetailCard::filter_for_current() const {
    const items::DetailModel::Content content = model_.content(table_->currentIndex());
    const binlog::Table* table = model_.table();
    const std::string term = content.value ? log::value_term(*table, content.column, *content.value) : "";
    return term.empty() ? term : log::table_term({table->schema, table->name}) + ' ' + term;
}

std::vector<std::size_t> DetailCard::key_columns() const {
    const std::vector<std::size_t>& key = model_.table()->primary_key;
    return key.empty() ? std::vector{model_.content(table_->currentIndex()).column} : key;
}

void DetailCard::show_detail(std::shared_ptr<const log::NodeDetail> detail) {
    model_.set_detail(std::move(detail));
    filter_action_->setEnabled(false);
    const log::NodeDetail& shown = *model_.detail();
    set_title(model_.title());
    set_subtitle(model_.subtitle());
    message_->hide();
    unsafe_note_->set_message(items::unsafe_help(shown.unsafe_reasons), theme::Tone::Warning);
    sql_->setVisible(!shown.sql.empty());
    sql_->show_text(shown.sql);
    table_->show();
    table_->verticalHeader()->setVisible(std::holds_alternative<log::RowGrid>(shown.content));
    size_columns();
    // In a wide table it may be far off.
    scroll_to_change();

    const binlog::Table* table = model_.table();
    constexpr std::size_t long_statement = 200;
    // Rows matter more than their statement, and a long statement more than its event's fields.
    for (const auto& [part, stretch] :
         {std::pair<QWidget*, int>{sql_, table || shown.sql.size() < long_statement ? 1 : 3}, {table_, 2}})
        static_cast<QBoxLayout*>(layout())->setStretchFactor(part, stretch);
    names_note_->setVisible(table != nullptr);
    if (!table)
        return;
    const bool unnamed = table->names == binlog::NameOrigin::None;
    names_note_->setText((unnamed ? theme::sign(theme::Tone::Warning) + u' ' : QString()) +
                         tr("Columns: %1").arg(items::line_text(table->names_note())));
    names_note_->set_tone(unnamed ? theme::Tone::Warning : theme::Tone::Muted);
}

void DetailCard::show_message(const QString& title, const QString& text, theme::Tone tone) {
    model_.set_detail(nullptr);
    set_title(tr("Details"));
    set_subtitle({});
    message_->set_message(title, text, tone);
    message_->show();
    unsafe_note_->set_message({});
    sql_->hide();
    table_->hide();
    names_note_->hide();
}

void DetailCard::select_byte(std::uint64_t offset) {
    table_->setCurrentIndex(model_.index_of_byte(offset));
}

void DetailCard::resizeEvent(QResizeEvent*) {
    size_columns();
    if (!table_->currentIndex().isValid())
        scroll_to_change();
}

void DetailCard::scroll_to_change() {
    if (!model_.detail())
        return;
    table_->scrollToTop();
    if (!table_->viewport()->rect().contains(table_->visualRect(model_.first_change())))
        table_->scrollTo(model_.first_change(), QTableView::PositionAtCenter);
}

void DetailCard::size_columns() {
    if (!model_.detail())
        return;
    constexpr int max_columns_fitted = 20;
    constexpr int before_column = 2;
    const bool grid = std::holds_alternative<log::RowGrid>(model_.detail()->content);
    const int fitted = std::min(model_.columnCount() - 1, grid ? max_columns_fitted : before_column);
    table_->horizontalHeader()->setResizeContentsPrecision(grid ? 10 : 100);
    int used = 0;
    for (int column = 0; column < fitted; ++column) {
        table_->resizeColumnToContents(column);
        table_->setColumnWidth(column, std::min(table_->columnWidth(column) + theme::gap,
                                                width() / (grid || column == 0 ? 3 : 5)));
        used += table_->columnWidth(column);
    }
    if (!grid && model_.columnCount() > before_column + 1)
        table_->setColumnWidth(before_column, (width() - used - theme::padding) / 2);
}

} // namespace relaylens::events
