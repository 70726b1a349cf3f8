#include "ui/overview/lag_panel.h"

#include "models/topology/wording.h"
#include "ui/charts/lag_chart.h"
#include "ui/charts/legend.h"
#include "ui/theme/text.h"

#include <QButtonGroup>
#include <QMenu>

namespace relaylens::overview {
namespace {

using namespace std::chrono_literals;
using charts::Style;
using theme::qt;

constexpr auto spans = std::to_array<Duration>({15min, 1h, 24h, std::chrono::days(30)});
/// The first span grows from this, so that a new history does not start as a speck at the right edge.
constexpr Duration min_span = 1min;
constexpr std::size_t max_heat_cells = 40'000;

WallTime start_of_data(const charts::Plot& plot) {
    WallTime start = plot.writes.empty() ? plot.range.to : plot.writes.front().time;
    for (const auto& line : plot.lines)
        start = std::min(start, line.points.front().time);
    return start;
}

std::vector<charts::Mark> marks_of(const Record& record, const history::TimeRange& range) {
    const auto& changes = record.changes;
    std::vector<charts::Mark> marks;
    for (const auto& span : changes.findings) {
        const bool critical = span.finding.severity == replication::Severity::Critical;
        if (!span.finding.muted)
            marks.push_back({span.first, qt(span.server + ": ") + qt(span.finding.code.name),
                             critical ? theme::Tone::Bad : theme::Tone::Warning});
    }
    for (const auto& restart : changes.restarts)
        marks.push_back({restart.time, LagPanel::tr("%1 restarted").arg(qt(restart.server))});
    for (const auto& change : changes.settings) {
        if (!change.server.empty())
            marks.push_back(
                {change.time, LagPanel::tr("%1: %2 changed").arg(qt(change.server), qt(change.key.name))});
    }
    for (const auto& activity : record.activity) {
        for (const auto& transaction : activity.transactions) {
            const QString what = transaction.kind == "ddl"
                                     ? LagPanel::tr("DDL")
                                     : LagPanel::tr("%1 transaction").arg(qt(transaction.kind));
            marks.push_back({transaction.time,
                             transaction.tables.empty()
                                 ? what
                                 : LagPanel::tr("%1 on %2").arg(what, qt(transaction.tables.front())),
                             theme::Tone::Accent});
        }
    }
    std::erase_if(marks,
                  [&](const charts::Mark& mark) { return mark.time < range.from || mark.time > range.to; });
    return marks;
}

} // namespace

LagPanel::LagPanel(state::ViewState& view_state, ReadRecord read, QWidget* parent)
    : Card(tr("Lag"), parent), view_state_(view_state), read_(std::move(read)), plotter_(view_state),
      span_(spans.front()), legend_(new charts::Legend), notice_(new theme::Notice),
      chart_(new charts::LagChart) {
    auto* options = theme::button(tr("Show"));
    options->setMenu(new QMenu(options));
    add_tool(legend_, 1);
    add_tool(options);
    presets_ = add_choices({tr("15 min"), tr("1 h"), tr("24 h"), tr("30 d")});
    add_body(notice_, 0);
    add_body(chart_);
    rest_.setSingleShot(true);

    connect(options->menu(), &QMenu::aboutToShow, this, [this, options] { fill_options(*options->menu()); });
    connect(presets_, &QButtonGroup::idClicked, this, &LagPanel::choose_preset);
    connect(chart_, &charts::LagChart::range_chosen, this, &LagPanel::choose_range);
    connect(chart_, &charts::LagChart::time_chosen, &view_state, &state::ViewState::travel_requested);
    connect(chart_, &charts::LagChart::lag_chosen, this,
            [&view_state](const charts::Line& line, WallTime time) {
                Q_EMIT view_state.question_asked(
                    {trace::Question::Kind::Behind, state::ServerKey{line.id}, line.channel}, time);
            });
    connect(&view_state, &state::ViewState::changed, this, &LagPanel::follow_view_state);
    connect(&rest_, &QTimer::timeout, this, &LagPanel::read);
}

QWidgetList LagPanel::picture() const {
    return {legend_, chart_};
}

void LagPanel::fill_options(QMenu& menu) {
    menu.clear();
    const auto add = [&](QMenu& parent, const QString& caption, bool checked, auto change) {
        QAction* action = parent.addAction(caption, this, [this, change] {
            change();
            plotter_.pick();
            reload();
        });
        action->setCheckable(true);
        action->setChecked(checked);
        return action;
    };
    for (const auto& [style, caption] : {std::pair{Style::Linear, tr("Lines")},
                                         {Style::Logarithmic, tr("Lines on a log scale")},
                                         {Style::HeatMap, tr("Heat map of all replicas")}})
        add(menu, caption, plotter_.style() == style, [this, style] { plotter_.set_style(style); });
    if (plotter_.style() == Style::HeatMap)
        return;
    menu.addSeparator();
    add(menu, tr("The replicas furthest behind"), plotter_.is_automatic(),
        [this] { plotter_.choose_automatically(); });
    for (const auto* replica : plotter_.replicas())
        add(menu, theme::plain_caption(qt(replica->name)), plotter_.shows(replica->key),
            [this, key = replica->key] { plotter_.toggle(key); })
            ->setEnabled(plotter_.shows(replica->key) || plotter_.has_room());
}

void LagPanel::choose_preset(int preset) {
    preset_ = preset;
    span_ = spans[preset];
    presets_->button(preset)->setChecked(true);
    end_ = view_state_.past().transform(
        [&](const state::Past& past) { return std::min(past.time + span_ / 2, wall_now()); });
    reload();
}

void LagPanel::choose_range(const history::TimeRange& range) {
    // Zooming at the right edge goes on following the present.
    const WallTime now = wall_now();
    span_ = range.to - range.from;
    const bool follows =
        !view_state_.past() && range.to >= (end_ ? now : chart_->plot().range.to) - span_ / 50;
    end_ = follows ? std::nullopt : std::optional(std::min(range.to, now));
    presets_->setExclusive(false);
    presets_->button(preset_)->setChecked(false);
    presets_->setExclusive(true);
    reload();
}

void LagPanel::showEvent(QShowEvent* event) {
    Card::showEvent(event);
    reload();
}

void LagPanel::follow_view_state() {
    chart_->set_zone(view_state_.zone());
    const bool other_lines = plotter_.pick();
    follow_time_cursor();
    if (other_lines)
        reload();
    else if (!end_)
        reload_when_rested();
}

void LagPanel::follow_time_cursor() {
    const auto time = view_state_.past().transform([](const state::Past& past) { return past.time; });
    chart_->set_time_cursor(time);
    const auto shown = chart_->plot().range;
    const bool crossed = last_time_.has_value() != time.has_value();
    if (!time ? crossed : (*time < shown.from || *time > shown.to) && time != last_time_) {
        choose_preset(preset_);
    } else if (crossed) {
        // The chart holds still under the cursor.
        span_ = shown.to - shown.from;
        end_ = shown.to;
    }
    last_time_ = time;
}

void LagPanel::reload() {
    urgent_ = true;
    rest_.stop();
    reload_when_rested();
}

void LagPanel::reload_when_rested() {
    outdated_ = true;
    if (!rest_.isActive())
        read();
}

void LagPanel::read() {
    // A reading is never cancelled for the next, or a stream of wishes would leave the chart as it is.
    if (!outdated_ || job_.busy() || !isVisible() || window()->isMinimized())
        return;
    outdated_ = urgent_ = false;
    const WallTime end = end_.value_or(wall_now());
    std::size_t buckets = chart_->width();
    if (plotter_.style() == Style::HeatMap)
        buckets = std::min(buckets, max_heat_cells / (view_state_.servers().size() + 1));
    const history::ChartQuery query{{end - span_, end}, std::max(buckets, 100UZ), plotter_.identities()};
    job_.restart(
        [read = read_, query](const std::stop_token& stop) {
            const auto started = std::chrono::steady_clock::now();
            auto record = read(query, stop);
            return std::pair(std::move(record), std::chrono::duration_cast<Duration>(
                                                    std::chrono::steady_clock::now() - started));
        },
        [this, range = query.range](const items::Result<std::pair<Record, Duration>>& result) {
            if (!result)
                return notice_->set_message(result.error());
            const auto& [record, took] = *result;
            show_record(record, range);
            // Reading gets a tenth of the time at most, and a long span changes little from poll to poll.
            const Duration rest =
                std::max(took * 10, std::min<Duration>((range.to - range.from) / 4000, 30s));
            rest_.start(urgent_ ? 0ms : std::chrono::ceil<std::chrono::milliseconds>(rest));
        });
}

void LagPanel::show_record(const Record& record, history::TimeRange range) {
    auto plot = plotter_.plot(record.chart, range);
    if (!end_ && presets_->checkedId() == 0 && range.to - range.from > min_span)
        plot.range.from = std::clamp(start_of_data(plot), range.from, range.to - min_span);
    plot.marks = marks_of(record, plot.range);
    notice_->set_message({});
    legend_->set_plot(plot, plotter_.left_out());
    chart_->set_plot(std::move(plot));
}

} // namespace relaylens::overview
