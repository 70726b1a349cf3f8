#include "ui/events/inspector.h"

#include "ui/events/bytes_view.h"
#include "ui/events/cell_view.h"
#include "ui/events/detail_card.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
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
    add_local_action(*tree_, tr("Copy line"), QKeySequence::Copy, [this] {
        QGuiApplication::clipboard()->setText(tree_->currentIndex().data().toString());
    });
    auto* tree_card = new theme::Card(tr("Events"));
    tree_card->add_body(tree_);
    bytes_card_->add_body(bytes_);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(theme::splitter(Qt::Horizontal, {{tree_card, 27}, {detail_, 48}, {bytes_card_, 25}}));

    for (QAbstractScrollArea* pane : findChildren<QAbstractScrollArea*>()) {
        pane->installEventFilter(this);
        pane->viewport()->installEventFilter(this);
    }
    connect(&outline_, &items::OutlineModel::shown, this, &Inspector::open_outline);
    connect(&outline_, &items::OutlineModel::failed, this, &Inspector::show_problem);
    connect(tree_->selectionModel(), &QItemSelectionModel::currentChanged, this, &Inspector::read_detail);
    connect(detail_, &DetailCard::bytes_selected, bytes_, &BytesView::highlight);
    connect(bytes_, &BytesView::byte_clicked, detail_, &DetailCard::select_byte);
    clear();
}

void Inspector::show_transaction(const capture::TransactionSource& source, const QString& name) {
    outline_.show(source, name);
}

void Inspector::clear() {
    outline_.clear();
    detail_jobs_.cancel();
    detail_->show_message(tr("No transaction is selected"),
                          tr("Pick one in the list to see what it changed."));
    show_bytes({});
}

bool Inspector::eventFilter(QObject*, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::MouseButtonPress || type == QEvent::KeyPress || type == QEvent::Wheel)
        Q_EMIT touched();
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
            return std::make_shared<const capture::NodeDetail>(capture::read_detail(source, node, stop));
        },
        [this](const items::Result<std::shared_ptr<const capture::NodeDetail>>& detail) {
            if (!detail)
                return show_problem(detail.error());
            detail_->show_detail(*detail);
            show_bytes((*detail)->bytes);
        });
}

void Inspector::show_problem(const QString& problem) {
    detail_jobs_.cancel();
    detail_->show_message(tr("This cannot be read"), problem, theme::Tone::Bad);
    show_bytes({});
}

void Inspector::show_bytes(const capture::ShownBytes& bytes) {
    bytes_card_->set_subtitle(items::line_text(bytes.origin));
    bytes_->set_bytes(bytes);
}

} // namespace relaylens::events
