#include "tests/bench/browser/tour.h"

#include "tests/bench/browser/driven_window.h"
#include "ui/events/filter_edit.h"
#include "ui/events/inspector.h"
#include "ui/events/open_log.h"

#include <QApplication>

#include <fmt/format.h>

namespace relaylens::bench {
namespace {

using namespace Qt::StringLiterals;

class Tour : DrivenWindow {
public:
    void take(const std::filesystem::path& log) {
        click_tab(u"Events"_s);
        QApplication::processEvents();
        const Cost start = cost_so_far();
        step([&] { view_.open_files({log}); }, [&] { return shows_a_change(); });
        meter_.until([] {}, [&] { return lists_all(); });
        print(cost_so_far() - start);

        const std::uint64_t count = listed();
        step([&] { list_.setCurrentIndex(list_.model()->index(static_cast<int>(count) - 1, 0)); },
             [&] { return shows_a_change() && !inspector_.loading(); });
        for (const QString& filter : {u"row.@1 = -1"_s, u"nowhere"_s})
            step([&] { card_.filter_edit().apply(filter); }, [&] { return searched_all(); });
        meter_.until([&] { card_.filter_edit().apply({}); }, [&] { return searched_all(); });
        step([&] { click_tab(u"Activity"_s); }, [&] { return activity_counts(count); });
        fmt::println("{:.0f}", meter_.max_stall().wall);
    }

private:
    static void print(const Cost& cost) { fmt::print("{:.0f} ", cost.wall); }

    void step(const std::function<void()>& action, const std::function<bool()>& done) {
        print(meter_.until(action, done));
    }

    bool shows_a_change() const { return tree_.currentIndex().isValid(); }

    bool lists_all() const {
        const log::LogSession& session = card_.log()->session();
        return session.status().phase == log::SessionStatus::Phase::Watching &&
               listed() == session.index()->bounds().size();
    }

    events::Inspector& inspector_ = *view_.findChild<events::Inspector*>();
};

} // namespace

void tour(const std::filesystem::path& log) {
    Tour().take(log);
}

} // namespace relaylens::bench
