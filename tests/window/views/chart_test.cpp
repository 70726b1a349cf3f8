#include "models/base/error.h"
#include "tests/window/driving/driving.h"
#include "tests/window/views/fleet.h"
#include "tests/window/views/suites.h"
#include "ui/charts/canvas.h"
#include "ui/charts/lag_chart.h"
#include "ui/overview/lag_panel.h"
#include "ui/state/appearance.h"

#include <QMenu>
#include <QWheelEvent>

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;
using namespace replication;

using history::LagPoint;

/// Twenty replicas, of which the seventh is far behind at all times.
struct LagScene {
    LagScene() {
        const auto& source = fleet.add("source");
        for (int number = 1; number <= 20; ++number)
            fleet.add("db" + std::to_string(number), {&source});
        fleet.poll();
    }

    static overview::Record read(const history::ChartQuery& query, const std::stop_token&) {
        overview::Record record{.chart = {.step = (query.range.to - query.range.from) / 100}};
        for (int number = 1; number <= 20; ++number) {
            auto& line = record.chart.lags.emplace_back("db" + std::to_string(number));
            for (auto time = query.range.from; time < query.range.to; time += record.chart.step)
                line.points.push_back({time, 0s, number == 7 ? 90s : 0s});
        }
        record.changes.restarts.push_back(
            {.time = query.range.from + 50 * record.chart.step, .server = "db3"});
        return record;
    }

    void choose(const QString& entry) {
        QMenu* menu = panel.findChild<QMenu*>();
        menu->popup({});
        const auto actions = menu->actions();
        QTest::mouseClick(menu, Qt::LeftButton, {},
                          menu->actionGeometry(*std::ranges::find(actions, entry, &QAction::text)).center());
    }
    Duration span() const { return chart.plot().range.to - chart.plot().range.from; }
    charts::Canvas canvas() const { return {chart.plot(), Zone::Local, chart.viewport()->size()}; }

    Fleet fleet;
    Shown<overview::LagPanel> panel{{900, 400}, fleet.view_state, &LagScene::read};
    charts::LagChart& chart = find<charts::LagChart>(panel);
};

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

    void a_click_asks_why_on_a_spike_and_shows_the_moment_elsewhere() {
        const WallTime from = parse_time("2027-01-01T14:00:00Z", {});
        charts::Plot plot{
            .range = {from, from + 15min}, .step = 1s, .lines = {{.name = u"db"_s, .clickable = true}}};
        for (auto offset = 0s; offset < 15min; ++offset)
            plot.lines[0].points.push_back({from + offset, 10ms, offset == 131s ? 20000ms : 10ms});
        Shown<charts::LagChart> chart({900, 300});
        chart.set_plot(plot);
        QStringList asked;
        connect(&chart, &charts::LagChart::time_chosen, [&] { asked << u"moment"_s; });
        connect(&chart, &charts::LagChart::lag_chosen,
                [&](const auto&, WallTime time) { asked << u"why %1"_s.arg(to_seconds(time - from)); });
        const charts::Canvas canvas(plot, Zone::Local, chart.viewport()->size());
        const auto at = [&](Duration offset, Duration lag) {
            return QPointF(canvas.x_of(from + offset), canvas.y_of(lag)).toPoint();
        };
        for (const QPoint place : {at(132s, 20s), at(131s, 8s), at(5min, 0s), at(5min, 8s)})
            QTest::mouseClick(chart.viewport(), Qt::LeftButton, {}, place);
        QTest::mousePress(chart.viewport(), Qt::LeftButton, {}, at(131s, 8s));
        QTest::mouseMove(chart.viewport(), at(5min, 8s));
        QTest::mouseRelease(chart.viewport(), Qt::LeftButton, {}, at(5min, 8s));
        QCOMPARE(asked.join(u'|'), u"why 131|why 131|moment|moment|moment");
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
        overview::LagPlotter plotter(fleet.view_state);
        fleet.view_state.select(fleet.members[3].server.key);
        QVERIFY(plotter.pick());
        QCOMPARE(plotter.identities(),
                 std::vector<std::string>({"3", "44", "45", "46", "47", "48", "49", "50", "source"}));
        QCOMPARE(plotter.left_out(), 42U);
        const auto color = plotter.plot(history, {}).lines.back().color;

        fleet.poll();
        QVERIFY(!plotter.pick());
        fleet.view_state.select(source.server.key);
        plotter.pick();
        QCOMPARE(plotter.plot(history, {}).lines.back().color, color);
    }

    void the_wheel_zooms_around_the_pointer_and_the_scale_pans() {
        LagScene scene;
        QWidget* surface = scene.chart.viewport();
        EVENTUALLY(scene.span() == 15min);
        const WallTime pointed = scene.canvas().time_at(300);
        QWheelEvent wheel({300, 100}, {}, {}, {0, 120}, {}, {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(surface, &wheel);
        EVENTUALLY(scene.span() == 10min);
        QCOMPARE_LT(std::abs(scene.canvas().x_of(pointed) - 300), 2);

        const int scale = surface->height() - 8;
        QTest::mousePress(surface, Qt::LeftButton, {}, {300, scale});
        QTest::mouseMove(surface, {500, scale});
        QTest::mouseRelease(surface, Qt::LeftButton, {}, {500, scale});
        EVENTUALLY(std::abs(scene.canvas().x_of(pointed) - 500) < 2);

        click_button(scene.panel, "1 h");
        EVENTUALLY(scene.span() == 1h);
        QCOMPARE_GT(scene.chart.plot().range.to, pointed + 9min);
    }

    void replicas_are_chosen_or_all_shown_as_heat() {
        LagScene scene;
        EVENTUALLY(scene.chart.plot().lines.size() == 8);
        scene.choose(u"db1"_s);
        scene.choose(u"db12"_s);
        EVENTUALLY(scene.chart.plot().lines.back().name == u"db12");
        QCOMPARE(scene.chart.plot().lines.front().name, u"db2");

        scene.choose(u"Lines on a log scale"_s);
        EVENTUALLY(scene.chart.plot().style == charts::Style::Logarithmic);
        const auto logarithmic = scene.canvas();
        QCOMPARE_LT(std::abs(logarithmic.y_of(1s) - 2 * logarithmic.y_of(10s) + logarithmic.y_of(100s)), 1);

        scene.choose(u"Heat map of all replicas"_s);
        EVENTUALLY(scene.chart.plot().lines.size() == 20);
        const QRectF area = scene.canvas().lag_area();
        const auto in_row = [&](int row) {
            return QPointF(area.center().x(), area.top() + area.height() * (row - 0.5) / 20).toPoint();
        };
        const QImage image = scene.chart.grab().toImage();
        QCOMPARE(image.pixelColor(in_row(7)), theme::colors().bad);
        QCOMPARE(image.pixelColor(in_row(8)), theme::colors().added);
        QTest::mouseMove(scene.chart.viewport(), in_row(7));
        EVENTUALLY(scene.chart.crosshair_text().endsWith(u"\ndb7 · 0 s to 1 min 30 s\n● db3 restarted"));

        QTest::mouseMove(scene.chart.viewport(), {300, scene.chart.viewport()->height() - 4});
        scene.fleet.members[7].server.channels[0].path_delay = 90s;
        scene.fleet.poll();
        EVENTUALLY(scene.chart.grab().toImage().pixelColor(in_row(7)) == theme::colors().added);
    }

    void the_past_keeps_the_selection_and_holds_through_polls() {
        Fleet now;
        const auto& source = now.add("source");
        const auto& replica = now.add("replica", {&source});
        now.poll();
        now.view_state.select(source.server.key);

        Fleet then;
        const auto& retired = then.add("retired");
        auto& lagging = then.add("replica", {&retired});
        then.add("source");
        lagging.lag_by(30s);
        now.view_state.show_past(*then.snapshot(), {.time = wall_now() - 1h});
        now.poll();
        QCOMPARE(now.view_state.selected()->name, "source");
        const auto& shown = *now.view_state.find(replica.server.key);
        QCOMPARE(headline_of(now.view_state, shown).text, u"30.0 s");
        QCOMPARE(source_name(now.view_state, shown.channels.front()), u"retired");
        QVERIFY(!now.view_state.live().find(*shown.channels.front().source));

        now.view_state.return_to_live();
        QCOMPARE(headline_of(now.view_state, *now.view_state.find(replica.server.key)).text, u"0 s");
    }

    void a_history_that_cannot_be_read_says_so_in_place() {
        Fleet fleet;
        const Shown<overview::LagPanel> panel(
            {900, 300}, fleet.view_state,
            [](const auto&, const auto&) -> overview::Record { throw Error("history.db is damaged"); });
        EVENTUALLY(text_in(panel).contains(u"history.db is damaged"));
    }
};

std::unique_ptr<QObject> chart_suite() {
    return std::make_unique<ChartTest>();
}

} // namespace relaylens::test

#include "chart_test.moc"
