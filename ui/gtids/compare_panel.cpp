#include "ui/gtids/compare_panel.h"

#include "models/base/text.h"
#include "models/topology/graph.h"
#include "models/topology/progress.h"
#include "ui/gtids/coverage.h"
#include "ui/theme/messages.h"
#include "ui/theme/text.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QPlainTextEdit>

namespace relaylens::gtids {
namespace {

using namespace Qt::StringLiterals;
using theme::qt;
using theme::Tone;

constexpr std::size_t max_shown = 4000;

QPlainTextEdit* text_box(const QString& name) {
    auto* box = new QPlainTextEdit;
    box->setObjectName("inset");
    box->setAccessibleName(name);
    box->setFont(theme::monospace_font());
    box->setTabChangesFocus(true);
    box->setWordWrapMode(QTextOption::WrapAnywhere);
    box->setMinimumHeight(theme::row_height());
    return box;
}

/// A source that has answered, else its replica that is furthest behind.
std::optional<state::ServerKey> counterpart_of(const state::ViewState& view_state,
                                               const state::Server& server) {
    for (const auto& channel : server.channels) {
        if (const auto* source = view_state.find(channel.source); source && source->status)
            return source->key;
    }
    std::optional<state::ServerKey> furthest;
    double highest = -1;
    for (const auto* other : view_state.servers()) {
        const double lag = std::floor(view_state.trend(*other).peak());
        if (other->status && lag > highest &&
            std::ranges::contains(other->channels, server.key, &replication::Channel::source)) {
            furthest = other->key;
            highest = lag;
        }
    }
    return furthest;
}

} // namespace

ComparePanel::ComparePanel(const state::ViewState& view_state, QWidget* parent)
    : Card(tr("Compare"), parent), view_state_(view_state), verdict_(new theme::ElidedLabel) {
    verdict_->setAccessibleName(tr("Verdict"));
    add_tool(verdict_, 1);
    auto* body = new QWidget;
    auto* row = new QHBoxLayout(body);
    row->setContentsMargins(theme::padding, theme::gap, theme::padding, 6);
    row->setSpacing(2 * theme::padding);
    row->addWidget(make_side(sides_[0], tr("Left")), 1);
    row->addWidget(make_side(sides_[1], tr("Right")), 1);
    add_body(body);

    connect(&view_state, &state::ViewState::changed, this, &ComparePanel::follow_view_state);
}

QWidget* ComparePanel::make_side(Side& side, const QString& name) {
    side = {new QComboBox, text_box(tr("%1 pasted set").arg(name)), new theme::ElidedLabel,
            text_box(tr("%1 only").arg(name)), theme::button(tr("Copy"))};
    side.choice->setAccessibleName(name);
    side.choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    side.choice->setMinimumContentsLength(28);
    side.choice->view()->setTextElideMode(Qt::ElideMiddle);
    side.choice->addItem(tr("Pasted set"));
    side.pasted->setPlaceholderText(tr("Paste a GTID set"));
    side.surplus->setReadOnly(true);

    auto* head = new QHBoxLayout;
    head->addWidget(side.choice);
    head->addWidget(side.count, 1);
    head->addWidget(side.copy);
    auto* widget = new QWidget;
    auto* column = new QVBoxLayout(widget);
    column->setContentsMargins({});
    column->addLayout(head);
    column->addWidget(side.pasted);
    column->addWidget(side.surplus);

    connect(side.choice, &QComboBox::activated, this, [this] {
        chosen_by_user_ = true;
        compare();
    });
    connect(side.pasted, &QPlainTextEdit::textChanged, this, [this] {
        chosen_by_user_ = true;
        compare();
    });
    connect(side.copy, &QPushButton::clicked, this,
            [&side] { QApplication::clipboard()->setText(qt(side.surplus_text)); });
    return widget;
}

const state::Server* ComparePanel::server_of(const Side& side) const {
    const QVariant key = side.choice->currentData();
    return key.isValid() ? view_state_.find(state::ServerKey{key.toUInt()}) : nullptr;
}

void ComparePanel::offer_servers() {
    decltype(offered_) servers;
    for (const auto* server : view_state_.servers()) {
        if (server->status && (!view_state_.past() || view_state_.past()->gtids_time))
            servers.emplace_back(server->key, server->name);
    }
    if (std::exchange(offered_, servers) == servers)
        return;
    for (auto& side : sides_) {
        const QVariant chosen = side.choice->currentData();
        side.choice->model()->removeRows(1, side.choice->count() - 1);
        for (const auto& [key, name] : servers)
            side.choice->addItem(qt(name), std::to_underlying(key));
        side.choice->setCurrentIndex(std::max(side.choice->findData(chosen), 0));
    }
}

void ComparePanel::showEvent(QShowEvent* event) {
    Card::showEvent(event);
    follow_view_state();
}

void ComparePanel::follow_view_state() {
    if (!isVisible())
        return;
    offer_servers();
    if (const auto* selected = view_state_.selected(); selected && !chosen_by_user_) {
        const auto choose = [](Side& side, std::optional<state::ServerKey> key) {
            side.choice->setCurrentIndex(key ? std::max(side.choice->findData(std::to_underlying(*key)), 0)
                                             : 0);
        };
        choose(sides_[0], selected->key);
        choose(sides_[1], counterpart_of(view_state_, *selected));
    }
    if (!job_.busy() || view_state_.past())
        compare();
}

void ComparePanel::compare() {
    for (const auto& side : sides_)
        side.pasted->setVisible(!server_of(side));
    if (std::ranges::any_of(sides_, [&](const Side& side) {
            return !server_of(side) && side.pasted->document()->isEmpty();
        })) {
        job_.cancel();
        return show_no_result({tr("choose a server or paste a set on each side"), Tone::Muted});
    }
    const auto reader_of = [&](const Side& side) {
        const auto* server = server_of(side);
        return [status = server ? server->status : nullptr,
                text = server ? QString() : side.pasted->toPlainText()] {
            return status ? executed_transactions(*status) : parse_pasted(text.toStdString());
        };
    };
    job_.restart(
        [read_left = reader_of(sides_[0]), read_right = reader_of(sides_[1])](const std::stop_token&) {
            const auto left = read_left();
            const auto right = read_right();
            const auto surplus = [](const gtid::GtidSet& set) { return Surplus{set, text_of(set)}; };
            return std::pair(surplus(left - right), surplus(right - left));
        },
        [this](const items::Result<std::pair<Surplus, Surplus>>& result) {
            if (!result)
                return show_no_result({theme::sign(Tone::Bad) + u' ' + result.error(), Tone::Bad});
            const auto& [only_left, only_right] = *result;
            show_surplus(sides_[0], only_left);
            show_surplus(sides_[1], only_right);
            show_verdict(!only_left.set.empty(), !only_right.set.empty());
        });
}

void ComparePanel::show_no_result(const state::Phrase& reason) {
    for (auto& side : sides_) {
        show_surplus(side, {});
        side.count->clear();
    }
    verdict_->setText(reason.text);
    verdict_->set_tone(reason.tone);
}

void ComparePanel::show_surplus(Side& side, const Surplus& surplus) {
    side.count->setText(surplus.set.empty()
                            ? tr("has nothing that the other lacks")
                            : tr("alone has %1").arg(qt(format_count(surplus.set.count(), "transaction"))));
    side.count->set_tone(surplus.set.empty() ? Tone::Muted : Tone::Normal);
    side.copy->setEnabled(!surplus.set.empty());
    if (std::exchange(side.surplus_text, surplus.text) != surplus.text)
        side.surplus->setPlainText(qt(surplus.text.substr(0, max_shown)).replace(u","_s, u",\n"_s) +
                                   (surplus.text.size() > max_shown ? u"…"_s : QString()));
}

void ComparePanel::show_verdict(bool left_has_more, bool right_has_more) {
    const auto name = [&](const Side& side) {
        const auto* server = server_of(side);
        return !server                              ? tr("the pasted set")
               : replication::is_answering(*server) ? qt(server->name)
                                                    : tr("%1 as last seen").arg(qt(server->name));
    };
    const bool diverged = left_has_more && right_has_more;
    const auto& [ahead, behind] =
        left_has_more ? std::tie(sides_[0], sides_[1]) : std::tie(sides_[1], sides_[0]);
    verdict_->set_tone(diverged ? Tone::Warning : Tone::Muted);
    verdict_->setText(diverged ? theme::sign(Tone::Warning) + u' ' +
                                     tr("each has transactions that the other lacks")
                      : left_has_more || right_has_more
                          ? tr("%1 has all that %2 has, and more").arg(name(ahead), name(behind))
                          : tr("both have the same transactions"));
}

} // namespace relaylens::gtids
