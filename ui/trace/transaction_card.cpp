#include "ui/trace/transaction_card.h"

#include "models/base/text.h"
#include "ui/theme/column_fit.h"
#include "ui/theme/paragraph.h"
#include "ui/theme/tables.h"
#include "ui/theme/text.h"
#include "ui/trace/parts.h"
#include "ui/trace/reach_strip.h"

#include <QBoxLayout>
#include <QEvent>
#include <QHeaderView>
#include <QPlainTextEdit>
#include <QStackedWidget>
#include <QTableWidget>

namespace relaylens::tracing {

using namespace Qt::StringLiterals;
using theme::paragraph;
using theme::qt;
using theme::Tone;

TransactionCard::TransactionCard(state::ViewState& view_state, QWidget* parent)
    : Card({}, parent), view_state_(view_state), open_(theme::button(tr("Open in Events"))),
      pages_(new QStackedWidget), message_(new theme::EmptyState), summary_(paragraph()),
      list_(new ChangeList(view_state, this)), changes_(new QTableView), fields_(new QTableWidget(0, 4)),
      sql_(new QPlainTextEdit), reach_(new ReachStrip(view_state)) {
    open_->setToolTip(tr("Shows its events, bytes and neighbours. This starts a stream."));
    add_tool(open_);
    changes_->setAccessibleName(tr("Changes"));
    changes_->setModel(list_);
    theme::style_table(*changes_);
    theme::fit_columns(*changes_, {.weights = {2, 0, 0, 3}, .filler = ChangeList::Subject});
    changes_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    fields_->setAccessibleName(tr("Columns of the row"));
    theme::style_table(*fields_);
    fields_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    fields_->horizontalHeader()->setResizeContentsPrecision(0);
    fields_->setSelectionBehavior(QTableView::SelectItems);
    fields_->setEditTriggers(QTableView::NoEditTriggers);
    for (int column = 1; column < fields_->columnCount(); ++column)
        fields_->horizontalHeader()->setSectionResizeMode(column, QHeaderView::Stretch);
    sql_->setAccessibleName(tr("Statement"));
    sql_->setReadOnly(true);
    sql_->setTabChangesFocus(true);
    sql_->setFont(theme::monospace_font());
    sql_->document()->setDocumentMargin(theme::gap);

    auto* body = new QVBoxLayout(new QWidget);
    body->setContentsMargins(2, 0, 2, 0);
    body->setSpacing(6);
    summary_->setContentsMargins(theme::gap, theme::gap, theme::gap, 0);
    body->addWidget(summary_);
    body->addWidget(changes_);
    body->addWidget(fields_, 3);
    body->addWidget(sql_, 1);
    body->addStretch();
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(6, 0, 6, 2);
    footer->addWidget(reach_);
    body->addLayout(footer);
    pages_->addWidget(message_);
    pages_->addWidget(body->parentWidget());
    add_body(pages_);
    setFocusProxy(changes_);

    connect(changes_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &TransactionCard::show_line);
    connect(open_, &QPushButton::clicked, this, [this] {
        const auto& [transaction, change] = list_->line(changes_->currentIndex().row());
        Q_EMIT view_state_.transaction_requested(answer_->lead->server, transaction->place(),
                                                 change ? change->number : 0);
    });
}

void TransactionCard::show_answer(const std::shared_ptr<const trace::Answer>& answer, const QString& replica,
                                  bool loading) {
    answer_ = answer;
    replica_ = replica;
    list_->set_answer(answer);
    const bool found = !answer->transactions.empty();
    set_title(answer->caption.empty() ? tr("Transaction") : qt(answer->caption));
    set_subtitle({});
    open_->setVisible(found);
    pages_->setCurrentIndex(found ? 1 : 0);
    if (!found) {
        reach_->set_transaction({});
        const auto* holder = answer->lead ? view_state_.find(answer->lead->server) : nullptr;
        if (!answer->problem.empty())
            message_->set_message(tr("It cannot be shown"), qt(answer->problem), Tone::Warning);
        else if (loading && holder)
            message_->set_message(tr("Fetching it from %1…").arg(qt(holder->name)), {}, Tone::Muted);
        else
            message_->set_message(tr("No transaction is involved"), {}, Tone::Muted);
        return;
    }

    constexpr int max_lines = 4;
    for (const int column : {ChangeList::Transaction, ChangeList::Committed})
        changes_->setColumnHidden(column, answer->transactions.size() == 1);
    changes_->setFixedHeight(changes_->horizontalHeader()->sizeHint().height() +
                             std::min(list_->rowCount(), max_lines) * theme::row_height() + 2);
    changes_->setCurrentIndex(list_->index(static_cast<int>(answer->first_change), ChangeList::Subject));
    changes_->scrollTo(changes_->currentIndex(), QTableView::PositionAtCenter);
}

void TransactionCard::show_line() {
    if (!changes_->currentIndex().isValid())
        return;
    const auto& [transaction, change] = list_->line(changes_->currentIndex().row());
    const auto& head = transaction->head;
    QStringList facts{named_place(view_state_, transaction->place()), clock_time(view_state_, head.time)};
    if (transaction->end_position > head.position)
        facts.append(qt(format_bytes(transaction->end_position - head.position)));
    set_subtitle(facts.join(u" · "_s));

    // One change speaks for itself.
    const bool all_listed = transaction->whole && transaction->changes.size() == transaction->change_count();
    const QString changes = qt(trace::describe_changes({transaction, 1}));
    show_text(
        *summary_,
        !all_listed
            ? tr("It has %1. %2 are listed.").arg(changes, qt(format_count(transaction->changes.size())))
        : transaction->changes.size() > 1 ? tr("It has %1.").arg(changes)
                                          : QString());
    fields_->setVisible(change && change->row);
    if (change && change->row)
        show_fields(*change);
    sql_->setPlainText(change ? qt(change->sql) : QString());
    sql_->setVisible(change && !change->sql.empty());
    reach_->set_transaction(
        trace::TransactionPlace{head.gtid.id,
                                answer_->lead->server,
                                {head.file, std::max(transaction->end_position, head.position + 1)}});
}

void TransactionCard::show_fields(const trace::Change& change) {
    using trace::Field;
    const bool compared =
        std::ranges::any_of(change.fields, [](const Field& field) { return field.on_replica.has_value(); });
    const auto action = change.row->action();
    const bool update = action == binlog::RowAction::Update;
    fields_->setRowCount(static_cast<int>(change.fields.size()));
    fields_->setHorizontalHeaderLabels({tr("Column"), update ? tr("Before") : tr("Deleted"),
                                        update ? tr("After") : tr("Inserted"),
                                        tr("Now on %1").arg(replica_)});
    fields_->setColumnHidden(1, action == binlog::RowAction::Insert);
    fields_->setColumnHidden(2, action == binlog::RowAction::Delete);
    fields_->setColumnHidden(3, !compared);
    for (int row = 0; const Field& field : change.fields) {
        const auto put = [&](int column, const std::optional<std::string>& value, Tone tone) {
            auto* item = new QTableWidgetItem(value ? qt(*value) : tr("not logged"));
            item->setToolTip(theme::plain_tooltip(item->text()));
            item->setForeground(theme::color(value ? tone : Tone::Muted));
            item->setFont(theme::font(1, value && tone > Tone::Muted ? QFont::DemiBold : QFont::Normal));
            fields_->setItem(row, column, item);
        };
        put(0, field.key ? tr("%1 (key)").arg(qt(field.column)).toStdString() : field.column, Tone::Muted);
        put(1, field.before, field.changed ? Tone::Bad : Tone::Normal);
        put(2, field.after, field.changed ? Tone::Good : Tone::Normal);
        put(3, field.on_replica, field.on_replica == field.after ? Tone::Normal : Tone::Warning);
        ++row;
    }
}

void TransactionCard::changeEvent(QEvent* event) {
    Card::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && answer_)
        show_line();
}

} // namespace relaylens::tracing
