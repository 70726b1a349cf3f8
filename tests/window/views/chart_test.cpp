#include "models/base/error.h"
#include "tests/window/driving/driving.h"
#include "tests/window/views/fleet.h"
#include "tests/window/views/suites.h"
#include "ui/charts/canvas.h"
#include "ui/charts/lag_chart.h"
#include "ui/overview/lag_panel.h"

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;
using namespace replication;

using history::LagPoint;

class ChartTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_line_is_lifted_at_a_gap_and_dashed_where_it_is_a_bound() {
        const WallTime start;
        const auto strokes = charts::strokes_of({{start, 1s, 1s},
                                                 {start + 1s, 0s, 9s},
                                                 {start + 2s, 3s, 3s, true},
                                                 {start + 9s, 0s, 0s, false, true}},
                                                100ms);
        using Vertices = decltype(charts::Stroke::vertices);
        QCOMPARE(strokes.size(), 3U);
        QVERIFY(strokes[0].vertices == Vertices({{start, 1s}, {start + 1s, 0s}, {start + 1s, 9s}}));
        QVERIFY(strokes[1].lower_bound &&
                strokes[1].vertices == Vertices({{start + 1s, 9s}, {start + 2s, 3s}}));
        QVERIFY(strokes[2].vertices == Vertices({{start + 9s, 0s}}));
    }

    void a_slope_has_no_steps() {
        const WallTime start;
        const auto strokes = charts::strokes_of({{start, 0s, 0s},
                                                 {start + 2s, 1s, 2s},
                                                 {start + 4s, 3s, 4s},
                                                 {start + 5s, 1s, 3s},
                                                 {start + 7s, 0s, 0s}},
                                                100ms);
        QCOMPARE(strokes.front().vertices.size(), 5U);
    }

    void scales_are_round() {
        const auto labels = [](const auto& ticks) {
            return ticks | std::views::transform([](const auto& tick) { return tick.label; }) |
                   std::views::join_with('|') | std::ranges::to<std::string>();
        };
        QCOMPARE(labels(charts::lag_ticks(3ms, 2)), "0 s|0.5 s|1 s");
        QCOMPARE(labels(charts::lag_ticks(21200ms, 4)), "0 s|10 s|20 s|30 s");
        QCOMPARE(labels(charts::lag_ticks(50min, 4)), "0 min|15 min|30 min|45 min|60 min");
        const WallTime from = parse_time("2027-01-01T17:10:00Z", {});
        QCOMPARE(labels(charts::time_ticks({from, from + 24h}, Zone::Utc, 4)), "18:00|Jan 2|06:00|12:00");
    }

    void the_drawn_line_lies_on_the_scale_and_the_crosshair_finds_a_spike() {
        const WallTime from = parse_time("2027-01-01T14:00:00Z", {});
        charts::Plot plot{.range = {from, from + 15min},
                          .step = 1s,
                          .lines = {{u"db"_s}},
                          .gaps = {{from + 10min, from + 14min}}};
        for (auto offset = 0s; offset < 10min; ++offset)
            plot.lines[0].points.push_back({from + offset, 5s, offset == 131s ? 21200ms : 5000ms});
        Shown<charts::LagChart> chart({900, 300});
        chart.set_zone(Zone::Utc);
        chart.set_plot(plot);
        QVERIFY(QTest::qWaitForWindowExposed(&chart));

        const charts::Canvas canvas(plot, Zone::Utc, chart.viewport()->size());
        const QImage image = chart.grab().toImage();
        const auto is_line_at = [&](Duration offset) {
            const QColor pixel = image.pixelColor(static_cast<int>(canvas.x_of(from + offset)),
                                                  static_cast<int>(canvas.y_of(5s)));
            return pixel.blue() - pixel.red() > 60;
        };
        QVERIFY(is_line_at(5min));
        QVERIFY(!is_line_at(11min));

        QTest::mouseMove(chart.viewport(), {static_cast<int>(canvas.x_of(from + 131s)) + 2, 100});
        EVENTUALLY(!chart.crosshair_text().isEmpty());
        QCOMPARE(chart.crosshair_text(), u"14:02:11 UTC\ndb · 5.0 s to 21.2 s");
    }

    void among_many_the_worst_and_the_selected_are_read_and_keep_their_colours() {
        Fleet fleet;
        const auto& source = fleet.add("source");
        history::Chart history;
        for (int number = 1; number <= 50; ++number) {
            const auto name = std::to_string(number);
            fleet.add(name, {&source}).lag_by(number * 2s);
            history.lags.push_back({.identity = name, .points = {LagPoint()}});
        }
        fleet.poll();
        overview::LagPlotter plotter(fleet.board);
        fleet.board.select(fleet.members[3].server.key);
        QVERIFY(plotter.pick());
        QCOMPARE(plotter.identities(),
                 std::vector<std::string>({"3", "44", "45", "46", "47", "48", "49", "50", "source"}));
        QCOMPARE(plotter.left_out(), 42U);
        const auto color = plotter.plot(history, {}).lines.back().color;

        fleet.poll();
        QVERIFY(!plotter.pick());
        fleet.board.select(source.server.key);
        plotter.pick();
        QCOMPARE(plotter.plot(history, {}).lines.back().color, color);
    }

    void a_history_that_cannot_be_read_says_so_in_place() {
        Fleet fleet;
        const Shown<overview::LagPanel> panel(
            {900, 300}, fleet.board,
            [](const auto&, const auto&) -> history::Chart { throw Error("history.db is damaged"); });
        EVENTUALLY(text_in(panel).contains(u"history.db is damaged"));
    }
};

std::unique_ptr<QObject> chart_suite() {
    return std::make_unique<ChartTest>();
}

} // namespace relaylens::test

#include "chart_test.moc"
