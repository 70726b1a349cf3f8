#include "ui/events/inspector.h"

#include "models/log/browse/row_history.h"
#include "ui/events/bytes_view.h"
#include "ui/events/cell_view.h"
#include "ui/events/detail_card.h"
#include "ui/events/exporter.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QResizeEvent>
#include <QSplitter>
#include <QTableView>
#include <QTreeView>

namespace relaylens::events {

Inspector::Inspector(QWidget* parent)
    : QWidget(parent), tree_(new QTreeView), detail_(new DetailCard),
      bytes_card_(new theme::Card(tr("Bytes"))), bytes_(new BytesView) {
    tree_->setObjectName("eventTree");
    tree_->setAccessibleName(tr("Events of the transaction"));
    tree_->setModel(&outline_);
    tree_->setHeaderHidden(true);
    tree_->setUniformRowHeights(true);
    tree_->setIndentation(theme::padding + 2);
    show_cells(*tree_);
    add_local_action(*tree_, tr("Copy line"), QKeySequence::Copy,
                     [this] { copy_line(tree_->currentIndex()); });
    auto* tree_card = new theme::Card(tr("Events"));
    tree_card->add_body(tree_);
    bytes_card_->add_body(bytes_);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(theme::splitter(Qt::Horizontal, {{tree_card, 25}, {detail_, 52}, {bytes_card_, 23}}));

    for (QAbstractScrollArea* pane : findChildren<QAbstractScrollArea*>()) {
        pane->installEventFilter(this);
        pane->viewport()->installEventFilter(this);
    }
    connect(&outline_, &items::OutlineModel::shown, this, &Inspector::open_outline);
    connect(&outline_, &items::OutlineModel::delayed, this, [this] {
        show_message(tr("Reading the transaction…"),
                     tr("Its column names may have to come from the server."));
    });
    connect(&outline_, &items::OutlineModel::failed, this, &Inspector::show_problem);
    connect(tree_->selectionModel(), &QItemSelectionModel::currentChanged, this, &Inspector::read_detail);
    connect(detail_, &DetailCard::bytes_selected, bytes_, &BytesView::highlight);
    connect(bytes_, &BytesView::byte_clicked, detail_, &DetailCard::select_byte);
    connect(detail_, &DetailCard::filter_wanted, this, &Inspector::filter_wanted);
    add_buttons();
    clear();
}

void Inspector::add_buttons() {
    const auto add = [this](const char* name, const QString& text, const QString& help, auto clicked) {
        QPushButton* button = theme::button(text);
        button->setObjectName(name);
        button->setToolTip(help);
        detail_->add_tool(button);
        connect(button, &QPushButton::pressed, this, &Inspector::touched);
        connect(button, &QPushButton::clicked, this, clicked);
        return button;
    };
    history_ = add("historyButton", tr("Row history"),
                   tr("List every change to this row, also under the keys it had earlier and got later"),
                   [this] { show_history(); });
    copy_sql_ =
        add("copySqlButton", tr("Copy SQL"), tr("Copy SQL that repeats the rows selected in the tree"),
            [this] { copy_node(report::ExtractFormat::Sql); });
    copy_undo_ = add("copyUndoButton", tr("Copy undo SQL"),
                     tr("Copy SQL that reverses the rows selected in the tree. Relaylens never runs it."),
                     [this] { copy_node(report::ExtractFormat::UndoSql); });
    for (const Exporter::Format& each : Exporter::formats())
        copy_actions_ << add_local_action(*tree_, tr("Copy as %1").arg(each.name), {},
                                          [this, each] { copy_node(each.format); });
}

void Inspector::update_buttons() {
    const auto& detail = detail_->model().detail();
    const QModelIndex current = tree_->currentIndex();
    const bool has_changes =
        detail && current.isValid() && (outline_.node(current).row_count > 0 || !current.parent().isValid());
    history_->setVisible(detail && std::holds_alternative<log::RowDetail>(detail->content));
    copy_sql_->setVisible(has_changes);
    copy_undo_->setVisible(has_changes);
    for (QAction* action : copy_actions_)
        action->setEnabled(has_changes);
}

void Inspector::copy_node(report::ExtractFormat format) {
    const QModelIndex current = tree_->currentIndex();
    if (!current.isValid())
        return;
    // The counts of a part would leave rows out without a word.
    if (outline_.loading())
        return Q_EMIT reported(tr("The transaction is still being read. Try again in a moment."),
                               theme::Tone::Warning);
    const log::TransactionSource& source = *outline_.source();
    report::Extract extract{.index = source.index, .transactions = [number = source.transaction.number] {
                                return std::vector{number};
                            }};
    if (current.parent().isValid())
        extract.rows = {outline_.rows_before(current), outline_.node(current).row_count};
    Q_EMIT copy_wanted(extract, format);
}

void Inspector::show_history() {
    if (loading())
        return;
    const auto row = std::get<log::RowDetail>(detail_->model().detail()->content);
    const log::OutlineNode& node = outline_.node(tree_->currentIndex());
    const std::vector<std::size_t> key = detail_->key_columns();
    QString by_key;
    try {
        by_key = theme::qt(log::key_filter(row, key));
    } catch (const Error& error) {
        Q_EMIT reported(theme::qt(error.what()), theme::Tone::Bad);
        return;
    }
    Q_EMIT history_wanted(by_key, {});
    if (row.table->primary_key.empty())
        Q_EMIT reported(tr("No primary key is known, so this history goes by column %1. To go by another, "
                           "select it first.")
                            .arg(items::line_text(row.table->columns[key.front()].name)),
                        theme::Tone::Warning);

    history_jobs_.restart(
        [=, source = *outline_.source(),
         place = log::ChangePlace{node.from, node.first_row}](const std::stop_token& stop) {
            return theme::qt(log::row_history_filter(source, place, row, key, stop));
        },
        [=, this](const items::Result<QString>& filter) {
            if (!filter)
                Q_EMIT reported(tr("Changes of this row's key were not followed. %1").arg(filter.error()),
                                theme::Tone::Warning);
            else if (*filter != by_key)
                Q_EMIT history_wanted(*filter, by_key);
        });
}

void Inspector::show_transaction(const log::TransactionSource& source, const QString& name,
                                 const log::Filter& filter, std::optional<std::uint64_t> change) {
    outline_.show(source, name, filter, change);
}

void Inspector::clear() {
    outline_.clear();
    history_jobs_.cancel();
    show_message(tr("No transaction is selected"), tr("Pick one in the list to see what it changed."));
}

bool Inspector::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::MouseButtonPress || type == QEvent::KeyPress || type == QEvent::Wheel)
        Q_EMIT touched();
    // An outline can arrive before the tree has its height, which then scrolls further than it needs.
    if (type == QEvent::Resize && watched == tree_->viewport() &&
        static_cast<QResizeEvent*>(event)->oldSize().height() < 3 * theme::row_height()) {
        tree_->scrollToTop();
        tree_->scrollTo(tree_->currentIndex());
    }
    return false;
}

void Inspector::open_outline(const QModelIndex& first_change) {
    tree_->expand(outline_.index(0, 0));
    for (QModelIndex above = first_change.parent(); above.isValid(); above = above.parent())
        tree_->expand(above);
    tree_->setCurrentIndex(first_change);
}

void Inspector::read_detail(const QModelIndex& index) {
    detail_jobs_.cancel();
    if (!index.isValid())
        return;
    detail_jobs_.start(
        [source = *outline_.source(), node = outline_.node(index)](const std::stop_token& stop) {
            return std::make_shared<const log::NodeDetail>(log::read_detail(source, node, stop));
        },
        [this](const items::Result<std::shared_ptr<const log::NodeDetail>>& detail) {
            if (!detail)
                return show_problem(detail.error());
            detail_->show_detail(*detail);
            show_bytes((*detail)->bytes);
        });
}

void Inspector::show_problem(const QString& problem) {
    show_message(tr("This cannot be read"), problem, theme::Tone::Bad);
}

void Inspector::show_message(const QString& title, const QString& text, theme::Tone tone) {
    detail_jobs_.cancel();
    detail_->show_message(title, text, tone);
    show_bytes({});
}

void Inspector::show_bytes(const log::ShownBytes& bytes) {
    bytes_card_->set_subtitle(items::line_text(bytes.origin));
    bytes_->set_bytes(bytes);
    update_buttons();
}

} // namespace relaylens::events
