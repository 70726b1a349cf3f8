#include "ui/overview/lag_panel.h"

#include "ui/charts/lag_chart.h"
#include "ui/charts/legend.h"

#include <QButtonGroup>

namespace relaylens::overview {
namespace {

using namespace std::chrono_literals;

constexpr auto spans = std::to_array<Duration>({15min, 1h, 24h, std::chrono::days(30)});
/// The first span grows from this, so that a new history does not start as a speck at the right edge.
constexpr Duration shortest_span = 1min;

WallTime start_of_data(const charts::Plot& plot) {
    WallTime start = plot.writes.empty() ? plot.range.to : plot.writes.front().time;
    for (const auto& line : plot.lines)
        start = std::min(start, line.points.front().time);
    return start;
}

} // namespace

LagPanel::LagPanel(board::Board& board, ReadChart read_chart, QWidget* parent)
    : Card(tr("Lag"), parent), board_(board), read_chart_(std::move(read_chart)), plotter_(board),
      span_(spans.front()), legend_(new charts::Legend), notice_(new theme::Notice),
      chart_(new charts::LagChart) {
    add_tool(legend_, 1);
    add_body(notice_, 0);
    add_body(chart_);
    connect(add_choices({tr("15 min"), tr("1 h"), tr("24 h"), tr("30 d")}), &QButtonGroup::idClicked, this,
            [this](int choice) {
                span_ = spans[choice];
                reload();
            });
    connect(chart_, &charts::LagChart::lag_chosen, this, [&board](std::uint32_t origin, WallTime committed) {
        // A time leads to the first transaction from then on, and stored lag is rounded.
        Q_EMIT board.transaction_requested(board::ServerKey{origin}, format_iso(committed - 5ms));
    });
    connect(&board, &board::Board::changed, this, &LagPanel::follow_board);
    connect(&job_, &theme::LatestJob::failed, this,
            [this](const QString& message) { notice_->set_message(message); });
}

void LagPanel::showEvent(QShowEvent* event) {
    Card::showEvent(event);
    reload();
}

void LagPanel::follow_board() {
    chart_->set_zone(board_.zone());
    const bool other_lines = plotter_.pick();
    // Among many servers the pick can change at every poll, which must not cancel every reading.
    if (other_lines)
        rest_ = {};
    if (isVisible() && !window()->isMinimized() && !job_.busy() && rest_.hasExpired())
        reload();
}

void LagPanel::reload() {
    const WallTime end = wall_now();
    const history::ChartQuery query{
        {end - span_, end}, static_cast<std::size_t>(std::max(chart_->width(), 100)), plotter_.identities()};
    job_.start([this, query](const std::stop_token& stop) {
        const auto started = std::chrono::steady_clock::now();
        auto chart = read_chart_(query, stop);
        const auto took = std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - started);
        return [this, chart = std::move(chart), range = query.range, took] {
            // A long span changes little from poll to poll, and a slow disk is left mostly alone.
            rest_.setRemainingTime(span_ == spans.front()
                                       ? took * 5
                                       : std::max(took * 20, std::min<Duration>(chart.step / 4, 30s)));
            show_chart(chart, range);
        };
    });
}

void LagPanel::show_chart(const history::Chart& chart, history::TimeRange range) {
    auto plot = plotter_.plot(chart, range);
    if (span_ == spans.front())
        plot.range.from = std::clamp(start_of_data(plot), range.from, range.to - shortest_span);
    notice_->set_message({});
    legend_->set_lines(plot.lines, plotter_.left_out());
    chart_->set_plot(std::move(plot));
}

} // namespace relaylens::overview
