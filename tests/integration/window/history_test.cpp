#include "models/history/retention.h"
#include "models/monitor/settings.h"
#include "models/platform/io/files.h"
#include "tests/history/support/story.h"
#include "tests/integration/window/suites.h"
#include "tests/support/home.h"
#include "tests/window/operator/operator.h"
#include "ui/charts/lag_chart.h"
#include "ui/overview/details_panel.h"

#include <QDialog>
#include <QLineEdit>
#include <QStatusBar>
#include <QTimer>

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;

/// The window on a history, with no server of its own.
class HistoryTest : public QObject {
    Q_OBJECT

    static void answer(Operator& user, const char* field, const QString& text) {
        auto& edit = find<QLineEdit>(find<QDialog>(user.window), field);
        type_into(edit, text);
        QTest::keyClick(&edit, Qt::Key_Return);
    }

    static bool says(const Operator& user, QStringView text) { return text_in(user.window).contains(text); }

    std::filesystem::path file() const { return *home_ / "h.db"; }

    std::optional<Home> home_;

private Q_SLOTS:
    void init() { home_.emplace().move_in(); }
    void cleanup() { home_.reset(); }

    void a_copy_is_travelled_through_and_left_as_it_is() {
        const WallTime start = std::chrono::floor<std::chrono::seconds>(wall_now()) - 5min;
        record_story(*home_ / "original.db", start);
        std::filesystem::copy_file(*home_ / "original.db", file());
        const std::string before = read_file(file());
        {
            Operator user({.history_file = file()});
            EVENTUALLY(user.state_of("db1") == u"in sync");
            EVENTUALLY(!find<charts::LagChart>(user.window).plot().marks.empty());

            click_menu(user.window, "View", "Go to a time…");
            answer(user, "Time (local)", QString::fromStdString(format_iso(start + 40s)));
            EVENTUALLY(user.findings().contains(u"db3 is 21.0 s behind."));
            click_button(user.window, "Back to the newest (Esc)");
            EVENTUALLY(user.window.view_state().past()->time == start + 179s);
        }
        QVERIFY(read_file(file()) == before);
        QVERIFY(!std::filesystem::exists(file().string() + ".lock"));
    }

    void a_recorder_is_followed_from_its_start_to_its_end() {
        Operator user({.history_file = file()});
        EVENTUALLY(says(user, u"Watch MySQL replication"));

        history::Writer writer(file());
        Fleet fleet(1);
        QTimer recorder;
        recorder.callOnTimeout([&] {
            fleet.snapshot.time = wall_now();
            fleet.record(writer, 1);
        });
        recorder.start(200ms);
        EVENTUALLY(says(user, u"● Live") && !user.window.view_state().past());
        fleet.set_lag(2, 42s);
        EVENTUALLY(user.highest_charted("db2") == 42s);

        click_menu(user.window, "View", "Go to a time…");
        answer(user, "Time (local)", u"1 min"_s);
        EVENTUALLY(user.window.view_state().past());
        click_button(user.window, "Readiness");
        click_button(user.window, "Show the present");
        EVENTUALLY(!user.window.view_state().past());
        click_button(user.window, "Overview");

        click_button(find<overview::DetailsPanel>(user.window), "Events");
        QVERIFY(find<QDialog>(user.window).windowTitle().startsWith(u"Log in to db"));
        click_button(find<QDialog>(user.window), "Cancel");
        click_menu(user.window, "Servers", "Edit…");
        EVENTUALLY(says(user, u"cannot change what is watched"));

        recorder.stop();
        EVENTUALLY(says(user, u"The recorder has written nothing") && says(user, u"The past: "));
        recorder.start();
        EVENTUALLY(says(user, u"● Live") && !says(user, u"The recorder has") && !says(user, u"The past: "));
    }

    void retention_is_set_while_another_program_records() {
        const history::Writer recorder(file());
        Operator user({.history_file = file()});
        click_menu(user.window, "File", "Keep history…");
        QCOMPARE(find<QLineEdit>(find<QDialog>(user.window), "Minute summaries").text(), u"35 d"_s);
        answer(user, "Every poll", u"10 min"_s);
        QVERIFY(text_in(find<QDialog>(user.window)).contains(u"at least 1h"));
        answer(user, "Every poll", u"40d"_s);
        QVERIFY(text_in(find<QDialog>(user.window)).contains(u"at least as long"));
        answer(user, "Every poll", u" 7d "_s);
        EVENTUALLY(ask(file(), "SELECT keep_ms / 86400000 FROM retention ORDER BY 1") == "7\n35\n400");
    }

    void a_threshold_that_is_not_edited_stays_exact() {
        monitor::change_settings([](monitor::Settings& settings) { settings.thresholds.warning = 1234ms; },
                                 monitor::default_settings_file());
        Operator user({.history_file = file()});
        EVENTUALLY(user.window.view_state().live().thresholds.warning == 1234ms);
        click_menu(user.window, "Servers", "Lag thresholds…");
        answer(user, "Critical from", u"7 min"_s);
        const auto saved = [] { return monitor::load_settings(monitor::default_settings_file()).thresholds; };
        EVENTUALLY(saved().critical == 7min);
        QVERIFY(saved().warning == 1234ms);
    }

    void retention_is_set_before_anything_is_recorded() {
        Operator user({.history_file = file()});
        click_menu(user.window, "File", "Keep history…");
        answer(user, "Hour summaries", u"90 d"_s);
        EVENTUALLY(std::filesystem::exists(file()) && !user.window.statusBar()->currentMessage().isEmpty());
        QVERIFY(history::read_retention(file()).hours == 90 * 24h);
    }
};

std::unique_ptr<QObject> history_suite() {
    return std::make_unique<HistoryTest>();
}

} // namespace relaylens::test

#include "history_test.moc"
