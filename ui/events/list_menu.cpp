#include "ui/events/list_menu.h"

#include "models/log/browse/row_history.h"
#include "ui/events/cell_view.h"
#include "ui/events/exporter.h"
#include "ui/events/filter_edit.h"
#include "ui/events/list_card.h"
#include "ui/events/open_log.h"
#include "ui/events/transaction_list.h"
#include "ui/theme/text.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>

namespace relaylens::events {
namespace {

using theme::qt;

/// Its position, if it has no GTID.
QString id_of(const log::IndexedTransaction& transaction) {
    const std::string id = binlog::id_text(transaction.id());
    return qt(id.empty() ? log::place_text(transaction.place()) : id);
}

report::Extract selected_changes(const ListCard& card, const log::Filter& filter) {
    const items::TransactionListModel& model = card.list().transactions();
    std::vector<log::LineRange> ranges;
    for (const QItemSelectionRange& range : card.list().selectionModel()->selection())
        ranges.push_back({model.line_at(range.top()), model.line_at(range.bottom()) + 1});
    return {model.listing()->index(), card.log()->schema(),
            [listing = model.listing(), ranges] { return listing->numbers_in(ranges); }, filter};
}

void add_filter_entries(QMenu& menu, ListCard& card, const log::IndexedTransaction& transaction) {
    std::vector<std::string> terms;
    for (const sql::TableName& table : card.list().transactions().tables_of(transaction))
        terms.push_back(log::table_term(table));
    if (const std::string id = binlog::id_text(transaction.id()); !id.empty())
        terms.push_back("gtid:" + id);
    terms.push_back("server_id = " + std::to_string(transaction.shape->server_id));

    QMenu* keep = menu.addMenu(ListCard::tr("Filter by"));
    QMenu* leave_out = menu.addMenu(ListCard::tr("Filter out"));
    FilterEdit& filter = card.filter_edit();
    for (const std::string& term : terms) {
        const QString caption = theme::plain_caption(items::line_text(term));
        keep->addAction(caption, &filter, [&filter, term] { filter.narrow(qt(term)); });
        leave_out->addAction(caption, &filter, [&filter, term] { filter.narrow(qt("not " + term)); });
    }
}

void add_export_entries(QMenu& menu, ListCard& card, const QString& what, const log::Filter& filter) {
    QMenu* copy = menu.addMenu(ListCard::tr("Copy %1 as").arg(what));
    QMenu* save = menu.addMenu(ListCard::tr("Export %1 as").arg(what));
    Exporter& exporter = card.exporter();
    const report::Extract extract = selected_changes(card, filter);
    for (const Exporter::Format& each : Exporter::formats()) {
        copy->addAction(each.name, &exporter,
                        [&exporter, extract, each] { exporter.copy(extract, each.format); });
        save->addAction(ListCard::tr("%1…").arg(each.name), &exporter,
                        [&exporter, extract, each] { exporter.save(extract, each.format); });
    }
}

} // namespace

void add_list_menu(ListCard& card) {
    TransactionList& list = card.list();
    QAction* copy_id = add_local_action(list, ListCard::tr("Copy GTID"), QKeySequence::Copy, [&list] {
        if (const auto transaction = list.transactions().transaction_at(list.currentIndex().row()))
            QGuiApplication::clipboard()->setText(id_of(*transaction));
    });
    list.setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(
        &list, &QWidget::customContextMenuRequested, &card, [&card, &list, copy_id](const QPoint& at) {
            list.set_following(false);
            const auto transaction = list.transactions().transaction_at(list.currentIndex().row());
            if (!transaction)
                return;
            auto* menu = new QMenu(&list);
            menu->setAttribute(Qt::WA_DeleteOnClose);
            add_filter_entries(*menu, card, *transaction);
            menu->addSeparator();
            menu->addAction(copy_id);
            menu->addAction(ListCard::tr("Copy line"), &list, [&list] { copy_line(list.currentIndex()); });
            menu->addSeparator();
            add_export_entries(*menu, card, ListCard::tr("transactions"), {});
            if (const log::Filter& filter = card.filter_edit().filter(); filter.needs_changes())
                add_export_entries(*menu, card, ListCard::tr("their matching changes"), filter);
            menu->popup(list.viewport()->mapToGlobal(at));
        });
}

} // namespace relaylens::events
