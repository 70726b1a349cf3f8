#include "ui/trace/reach_strip.h"

#include "ui/theme/text.h"
#include "ui/trace/parts.h"

#include <QBoxLayout>
#include <QGridLayout>

#include <ranges>

namespace relaylens::tracing {

using theme::qt;
using theme::Tone;
using trace::Stage;

ReachStrip::ReachStrip(const state::ViewState& view_state, QWidget* parent)
    : QFrame(parent), view_state_(view_state), others_(new theme::ElidedLabel({}, Tone::Muted)),
      measure_(theme::button(tr("After how long?"), theme::ButtonKind::Link)) {
    setAccessibleName(tr("Reached"));
    setObjectName("inset");
    measure_->setToolTip(tr("Each replica searches one of its binlog files for the transaction."));
    auto* title = new theme::Label(tr("Reached"));
    title->setFont(theme::font(1, QFont::DemiBold));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(theme::gap, 5, theme::gap, 5);
    row->setSpacing(theme::padding + 4);
    row->addWidget(title);
    for (auto*& label : servers_) {
        label = new theme::ElidedLabel({}, Tone::Normal, this);
        label->cut_in_the_middle();
    }
    grid_ = new QGridLayout;
    grid_->setVerticalSpacing(2);
    row->addLayout(grid_);
    row->addWidget(others_);
    row->addStretch();
    row->addWidget(measure_);
    hide();

    connect(measure_, &QPushButton::clicked, this, &ReachStrip::measure_delays);
    connect(&view_state, &state::ViewState::polled, this, &ReachStrip::refresh);
}

void ReachStrip::set_transaction(std::optional<trace::TransactionPlace> transaction) {
    if (transaction == transaction_)
        return;
    job_.cancel();
    delays_ = {};
    transaction_ = std::move(transaction);
    refresh();
}

void ReachStrip::measure_delays() {
    if (!transaction_)
        return;
    job_.restart(
        [transaction = *transaction_, live = view_state_.shared_live(), logins = view_state_.logins()](
            const std::stop_token& stop) { return trace::delays_of(transaction, *live, logins, stop); },
        [this](const items::Result<trace::Delays>& delays) {
            delays_ = delays ? *delays : trace::Delays{.problem = delays.error().toStdString()};
            refresh();
        });
    refresh();
}

state::Phrase ReachStrip::phrase_for(const trace::Arrival& arrival) const {
    const QString name = qt(view_state_.live().find(arrival.server)->name);
    switch (arrival.stage) {
    case Stage::NotReceived: return {tr("%1 not received").arg(name), Tone::Bad};
    case Stage::Received: return {tr("%1 received, not applied").arg(name), Tone::Warning};
    case Stage::Unknown: return {tr("%1 unknown").arg(name), Tone::Muted};
    case Stage::Wrote: return {tr("%1 wrote it").arg(name), Tone::Muted};
    case Stage::Applied: break;
    }
    const auto delay = delays_.after.find(arrival.server);
    const QString text = delay == delays_.after.end()
                             ? tr("%1 applied").arg(name)
                             : tr("%1 after %2").arg(name, qt(format_duration(delay->second)));
    return {arrival.filtered ? tr("%1, through filters").arg(text) : text, Tone::Good};
}

std::size_t ReachStrip::arrange_for(const std::vector<trace::Arrival>& arrivals) {
    // By the longest wording, so that the strip keeps its height from one transaction to the next.
    const int spacing = layout()->spacing();
    int widest = 0;
    for (trace::Arrival arrival : arrivals) {
        arrival.stage = Stage::Received;
        widest = std::max(widest, fontMetrics().horizontalAdvance(phrase_for(arrival).with_sign()) + spacing);
    }
    const int room = width() - layout()->itemAt(0)->sizeHint().width() - measure_->sizeHint().width() -
                     2 * spacing -
                     (arrivals.size() > servers_.size() ? fontMetrics().averageCharWidth() * 32 : 0);
    const int columns = room / widest >= std::min(std::ssize(arrivals), std::ssize(servers_)) ? 4
                        : room > 1.5 * widest                                                 ? 2
                                                                                              : 1;
    if (std::exchange(columns_, columns) != columns) {
        for (int place = 0; auto* label : servers_) {
            grid_->removeWidget(label);
            grid_->addWidget(label, place / columns, place % columns);
            ++place;
        }
    }
    return std::min<std::size_t>({arrivals.size(), servers_.size(), 2UZ * columns});
}

void ReachStrip::resizeEvent(QResizeEvent* /*event*/) {
    refresh();
}

void ReachStrip::refresh() {
    auto arrivals =
        transaction_ ? trace::reach_of(*transaction_, view_state_.live()) : std::vector<trace::Arrival>();
    setVisible(!arrivals.empty());
    if (arrivals.empty())
        return;
    // Where all fit they keep their places; else the worst get them.
    const std::size_t places = arrange_for(arrivals);
    if (arrivals.size() > places)
        std::ranges::stable_sort(arrivals, {}, &trace::Arrival::stage);
    for (std::size_t place = 0; place < servers_.size(); ++place) {
        const auto phrase = place < places ? phrase_for(arrivals[place]) : state::Phrase();
        show_text(*servers_[place], place < places ? phrase.with_sign() : QString());
        servers_[place]->set_tone(phrase.tone);
    }
    QStringList lines;
    for (const auto& arrival : arrivals)
        lines.append(phrase_for(arrival).text);
    setToolTip(theme::plain_tooltip(lines.join(u'\n')));

    const auto rest = arrivals | std::views::drop(places);
    const auto have_it =
        std::ranges::count_if(rest, [](const auto& each) { return each.stage >= Stage::Applied; });
    show_text(*others_, !delays_.problem.empty() ? qt(delays_.problem)
                        : !rest.empty() ? tr("and %1 more, of which %2 have it").arg(rest.size()).arg(have_it)
                        : arrivals.size() == 1 ? tr("and no other server")
                                               : QString());
    measure_->setEnabled(!job_.busy());
    measure_->setVisible(trace::timeable(*transaction_, view_state_.live()).size() > delays_.after.size());
}

} // namespace relaylens::tracing
