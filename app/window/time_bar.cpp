#include "app/window/time_bar.h"

#include "models/history/reader.h"
#include "ui/state/appearance.h"
#include "ui/theme/form_dialog.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QShortcut>

namespace relaylens::window {

using namespace Qt::StringLiterals;
using theme::qt;

namespace {

struct Moment {
    std::optional<replication::Snapshot> snapshot;
    state::Past past;
};

/// Without a `time` it is the last that was recorded, if anything was.
std::optional<Moment> read_moment(const std::filesystem::path& file, std::optional<WallTime> time) {
    if (!time && !std::filesystem::exists(file))
        return std::nullopt;
    const history::Reader history(file);
    if (!time)
        time = history.extent().transform([](const auto& all) { return all.to - Duration(1); });
    if (!time)
        return std::nullopt;
    const auto found = history.snapshot_at(*time);
    if (!found)
        return Moment{.past = {.time = *time, .recorded = false}};
    return Moment{found->snapshot,
                  {.time = found->snapshot.time,
                   .peaks = found->resolution != history::Resolution::Sample,
                   .gtids_time = found->positions_time}};
}

} // namespace

TimeBar::TimeBar(state::ViewState& view_state, std::filesystem::path history_file, QWidget* parent)
    : QFrame(parent), view_state_(view_state), history_file_(std::move(history_file)),
      moment_(new theme::ElidedLabel({}, theme::Tone::Accent)), remark_(new theme::ElidedLabel),
      back_(theme::button({}, theme::ButtonKind::Primary)) {
    setObjectName("timeBar");
    // It appears before the tools that it replaces have gone, which must not widen the window.
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    moment_->setFont(theme::font(1, QFont::DemiBold));
    remark_->setFont(theme::font(0.9));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(0);
    auto* lines = new QVBoxLayout;
    lines->addWidget(moment_);
    lines->addWidget(remark_);
    row->addLayout(lines, 1);
    row->addWidget(back_);
    hide();

    new QShortcut(QKeySequence::Cancel, this, this, &TimeBar::return_to_live);
    connect(back_, &QPushButton::clicked, this, &TimeBar::return_to_live);
    connect(&view_state, &state::ViewState::travel_requested, this, &TimeBar::go_to);
    connect(&view_state, &state::ViewState::changed, this, &TimeBar::refresh);
    connect(&view_state, &state::ViewState::polled, this, &TimeBar::follow_live_servers);
}

void TimeBar::go_to(WallTime time) {
    // A dragged cursor asks faster than the history answers.
    wanted_next_ = time;
    if (!job_.busy())
        read(std::exchange(wanted_next_, {}));
}

void TimeBar::go_to_last_recorded() {
    falls_back_to_last_ = true;
    read({});
}

void TimeBar::follow_live_servers() {
    const bool live = !view_state_.live().servers.empty();
    if (std::exchange(had_live_servers_, live) == live || !falls_back_to_last_)
        return;
    if (at_last_ || !view_state_.past())
        return_to_live();
    refresh();
}

void TimeBar::read(std::optional<WallTime> time) {
    at_last_ = !time;
    job_.restart([file = history_file_, time](const std::stop_token&) { return read_moment(file, time); },
                 [this](const items::Result<std::optional<Moment>>& moment) {
                     if (!moment)
                         return Q_EMIT problem(moment.error());
                     if (!*moment)
                         return;
                     view_state_.show_past((*moment)->snapshot, (*moment)->past);
                     if (wanted_next_)
                         read(std::exchange(wanted_next_, {}));
                 });
}

void TimeBar::return_to_live() {
    job_.cancel();
    wanted_next_.reset();
    at_last_ = false;
    if (falls_back_to_last_ && view_state_.live().servers.empty())
        read({});
    else
        view_state_.return_to_live();
}

void TimeBar::ask_for_time() {
    auto* dialog = new theme::FormDialog(
        tr("Go to a time"), tr("A time such as 2027-01-01 14:00, or an age such as 2h."), tr("Go"), window());
    const bool utc = view_state_.zone() == Zone::Utc;
    auto* field = dialog->add_field(utc ? tr("Time (UTC)") : tr("Time (local)"), {});
    dialog->ask([=, this] {
        const WallTime time = parse_time(field->text().toStdString(), wall_now(), view_state_.zone());
        time < wall_now() - view_state_.live().interval ? go_to(time) : return_to_live();
    });
}

void TimeBar::refresh() {
    const auto& past = view_state_.past();
    setVisible(past.has_value());
    if (!past)
        return;
    const bool only_past = falls_back_to_last_ && view_state_.live().servers.empty();
    back_->setText(only_past ? tr("Back to the newest (Esc)") : tr("Back to live (Esc)"));
    back_->setVisible(!only_past || !at_last_);
    moment_->setText(tr("The past: %1").arg(qt(format_time(past->time, view_state_.zone()))));
    remark_->setText(!past->recorded ? tr("Nothing was recorded then")
                     : past->peaks   ? tr("Figures are the peaks of that minute or hour")
                     : past->gtids_time && past->gtids_time != past->time
                         ? tr("GTIDs as of %1").arg(clock_time(view_state_, *past->gtids_time))
                         : QString());
    remark_->setVisible(!remark_->text().isEmpty());
}

} // namespace relaylens::window
