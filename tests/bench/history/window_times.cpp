#include "tests/bench/history/window_times.h"

#include "tests/bench/history/figures.h"
#include "tests/support/home.h"
#include "tests/window/operator/operator.h"
#include "ui/charts/lag_chart.h"
#include "ui/overview/lag_panel.h"

#include <QAction>
#include <QApplication>
#include <QMenu>
#include <fmt/format.h>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;

void run_until_painted(const std::function<bool()>& done) {
    const QDeadlineTimer deadline(1min);
    while (!done()) {
        if (deadline.hasExpired())
            throw std::runtime_error("The window does not answer");
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    QApplication::processEvents();
}

/// What is left of the last request must not count towards the next.
void let_settle() {
    QTest::qWait(400ms);
}

void time_start_up(const std::filesystem::path& file) {
    const auto start = [](const std::filesystem::path& history, bool until_charted) {
        std::optional<Operator> user;
        return median_of(
            7,
            [&] {
                user.emplace(window::Startup{.history_file = history});
                run_until_painted([&] {
                    const auto* chart = look_for<charts::LagChart>(user->window);
                    return !until_charted || (chart && !chart->plot().lines.empty());
                });
            },
            [&] { user.reset(); });
    };
    const auto empty = start(file.string() + ".empty", false);
    show("start of the window, against an empty history", start(file, false),
         empty.wall * start_up_tolerance);
    fmt::print("  the empty one: {:.1f} ms ({:.1f} ms of processor)\n", empty.wall, empty.cpu);
    fmt::print("  until it also shows the fleet and its chart: {:.0f} ms\n", start(file, true).wall);
}

void choose_heat_map(const Operator& user) {
    auto* menu = find<overview::LagPanel>(user.window).findChild<QMenu*>();
    Q_EMIT menu->aboutToShow();
    for (QAction* action : menu->actions()) {
        if (action->text().startsWith(u"Heat map"))
            action->trigger();
    }
}

void time_ranges(charts::LagChart& chart, std::string_view kind, WallTime end) {
    for (const Duration span : std::initializer_list<Duration>{5min, 15min, 1h, 3h, 6h, 24h, 48h, 7 * 24h,
                                                               30 * 24h, 120 * 24h, 400 * 24h}) {
        const auto choose = [&] {
            end -= 1s;
            Q_EMIT chart.range_chosen({end - span, end});
            run_until_painted([&] { return chart.plot().range.to == end; });
        };
        show(fmt::format("{}, {}", kind, format_duration(span)), median_of(5, choose, let_settle), 100);
    }
}

/// Each jump leaves the charted range, so the chart is read again too.
void time_jumps(const Operator& user, charts::LagChart& chart, WallTime end) {
    for (const Duration age : std::initializer_list<Duration>{1h, 30h, 20 * 24h, 390 * 24h}) {
        WallTime time = end - age;
        const auto jump = [&] {
            time -= 1h;
            Q_EMIT chart.time_chosen(time);
            run_until_painted([&] {
                return user.window.view_state().past()->time == time && chart.plot().range.from < time &&
                       time < chart.plot().range.to;
            });
        };
        show("jump back by " + format_duration(age), median_of(5, jump, let_settle), 100);
    }
}

} // namespace

void time_window(const std::filesystem::path& file, WallTime end) {
    Home home;
    home.move_in();
    time_start_up(file);

    const Operator user({.history_file = file});
    auto& chart = find<charts::LagChart>(user.window);
    run_until_painted([&] { return !chart.plot().lines.empty(); });
    time_jumps(user, chart, std::chrono::floor<std::chrono::seconds>(end));
    time_ranges(chart, "lines of 8 replicas", end);
    choose_heat_map(user);
    time_ranges(chart, "heat map of 200 replicas", end);
}

} // namespace relaylens::test
