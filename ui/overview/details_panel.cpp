#include "ui/overview/details_panel.h"

#include "ui/state/server_actions.h"
#include "ui/theme/column_fit.h"
#include "ui/theme/tables.h"
#include "ui/theme/text.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QTableWidget>

namespace relaylens::overview {

using namespace Qt::StringLiterals;
using replication::Contact;
using theme::qt;
using theme::Tone;

DetailsPanel::DetailsPanel(state::ViewState& view_state, QWidget* parent)
    : Card({}, parent), view_state_(view_state), notice_(new theme::Notice), table_(new QTableWidget(0, 2)) {
    for (std::size_t place = 0; place < buttons_.size(); ++place) {
        add_tool(buttons_[place] = theme::button({}));
        connect(buttons_[place], &QPushButton::clicked, this, [this, place] {
            const auto& server = *view_state_.selected();
            Q_EMIT view_state_.action_requested(state::actions_for(view_state_, server)[place], server.key);
        });
    }

    table_->setAccessibleName(tr("Server details"));
    constexpr int max_lines = 8;
    theme::style_table(*table_, max_lines);
    theme::fit_columns(*table_, {.weights = {1, 1}});
    table_->horizontalHeader()->hide();
    table_->setEditTriggers(QTableView::NoEditTriggers);
    table_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);
    table_
        ->addAction(tr("Copy value"), QKeySequence::Copy, this,
                    [this] {
                        if (table_->currentRow() >= 0)
                            QApplication::clipboard()->setText(value_to_copy(table_->currentRow()));
                    })
        ->setShortcutContext(Qt::WidgetShortcut);
    table_->addAction(tr("Copy all"), this, &DetailsPanel::copy_all);

    auto* body = new QWidget;
    auto* column = new QVBoxLayout(body);
    column->setContentsMargins(2, 4, 2, 0);
    notice_->setProperty("inCard", true);
    column->addWidget(notice_);
    column->addWidget(table_, 1);
    add_body(body);

    connect(&view_state, &state::ViewState::changed, this, &DetailsPanel::refresh);
}

void DetailsPanel::refresh() {
    const auto* server = view_state_.selected();
    set_title(server ? qt(server->name) : tr("Details"));

    const auto actions =
        server ? state::actions_for(view_state_, *server) : std::vector<state::ServerAction>();
    // A question's button is long, and the name must stay whole.
    const bool asks = !actions.empty() && state::question_for(actions.front(), *server);
    set_subtitle(server && !asks && server->address != server->name ? qt(server->address) : QString());
    for (std::size_t place = 0; place < buttons_.size(); ++place) {
        buttons_[place]->setVisible(place < actions.size());
        if (place < actions.size())
            buttons_[place]->setText(caption_of(actions[place]));
    }

    if (server && !server->problem.empty())
        notice_->set_message(qt(server->problem), state_of(view_state_, *server).tone);
    else
        notice_->set_message(server ? advice_on(*server) : QString(), Tone::Muted);
    facts_ = server ? facts_about(view_state_, *server) : std::vector<Fact>();
    show_facts();
}

QString DetailsPanel::advice_on(const state::Server& server) const {
    if (server.contact == Contact::Reader)
        return tr("It reads the binlog without being a replica, as CDC tools and mysqlbinlog do.");
    const auto* witness = view_state_.find(server.seen_by);
    if (server.contact != Contact::Seen || !witness || view_state_.past())
        return {};
    return tr("Connecting sends the login of %1 to this address, which is only a claim. Correct it if it is "
              "wrong or behind NAT.")
        .arg(qt(witness->name));
}

void DetailsPanel::show_facts() {
    table_->setRowCount(static_cast<int>(facts_.size()));
    const auto cell = [&](int row, int column, const state::Phrase& phrase, QFont::Weight weight) {
        if (!table_->item(row, column))
            table_->setItem(row, column, new QTableWidgetItem);
        QTableWidgetItem& item = *table_->item(row, column);
        item.setText(phrase.text);
        item.setToolTip(theme::plain_tooltip(phrase.text));
        item.setForeground(theme::color(phrase.tone));
        item.setFont(theme::font(1, weight));
    };
    for (int row = 0; const auto& [label, value, whole] : facts_) {
        const bool heading = value.text.isEmpty();
        if (const int span = heading ? 2 : 1; table_->columnSpan(row, 0) != span)
            table_->setSpan(row, 0, 1, span);
        cell(row, 0, {label, heading ? Tone::Normal : Tone::Muted},
             heading ? QFont::DemiBold : QFont::Normal);
        cell(row++, 1, value, state::is_alarming(value.tone) ? QFont::DemiBold : QFont::Normal);
    }
}

QString DetailsPanel::value_to_copy(int row) const {
    const Fact& fact = facts_[row];
    return fact.whole ? qt(fact.whole()) : fact.value.text;
}

void DetailsPanel::copy_all() const {
    QString text = accessibleName() + u'\n';
    for (int row = 0; row < table_->rowCount(); ++row)
        text += facts_[row].label + u'\t' + value_to_copy(row) + u'\n';
    QApplication::clipboard()->setText(text);
}

} // namespace relaylens::overview
