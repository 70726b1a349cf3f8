#include "models/platform/io/files.h"
#include "models/platform/io/temporary_folder.h"
#include "models/platform/io/user.h"
#include "tests/integration/window/suites.h"
#include "tests/support/home.h"
#include "tests/window/operator/operator.h"
#include "ui/charts/canvas.h"
#include "ui/charts/lag_chart.h"
#include "ui/report/export_dialog.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QFileDialog>
#include <QLineEdit>
#include <QPointer>
#include <QStatusBar>
#include <QTableView>
#include <QTreeView>

#include <csignal>

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;

/// One visit to the demo, in the order of the steps.
class DemoTest : public QObject {
    Q_OBJECT

    const demo::Topology& topology() const { return user_->window.demo()->topology(); }

    Home home_;
    TemporaryFolder downloads_;
    std::optional<Operator> user_;

private Q_SLOTS:
    void initTestCase() {
        home_.move_in();
        user_.emplace(window::Startup{.demo = demo::DemoOptions{.spike_after = {}}});
    }

    void opens_on_live_servers() {
        QVERIFY(text_in(user_->window).contains(u"Starting the demo"));
        for (const auto* replica : {"orders-2", "orders-3", "reports"})
            EVENTUALLY(user_->state_of(replica) == u"in sync");
        EVENTUALLY(text_in(user_->window).contains(u"4 of 4 connected"));
        EVENTUALLY(user_->findings().contains(u"No problems found"));

        user_->select("reports");
        const auto uuid = topology().chained_replica().query_value("SELECT @@server_uuid");
        for (const auto& fact :
             {u"Source | orders-2, by GTID"_s, u"log_bin | ON"_s, u"binlog_format | ROW"_s,
              u"gtid_executed | orders-1:1-"_s, u"server_uuid | "_s + QString::fromStdString(uuid)})
            QVERIFY2(user_->details().contains(fact), qPrintable(user_->details()));
    }

    void a_row_from_the_mysql_client_appears_in_the_tree() {
        auto& window = user_->window;
        click_button(find<QFrame>(window, "toolbar"), "Events");
        auto& transactions = find<QTableView>(window, "transactionTable");
        EVENTUALLY(transactions.model()->rowCount() > 0);

        QElapsedTimer since_start;
        since_start.start();
        const auto client = run_process(topology().source().client(
            "mysql", {"shop", "-e", "INSERT INTO coupons VALUES ('SPRING', 15, 'the mysql client')"}));
        QCOMPARE(client.status, 0);
        EVENTUALLY(row_with(transactions, "coupons").isValid());
        click_row(transactions, row_with(transactions, "coupons"));

        auto& tree = find<QTreeView>(window, "eventTree");
        EVENTUALLY(row_with(tree, "SPRING").isValid());
        qInfo("In the tree %lld ms after the client was started", since_start.elapsed());
        for (const auto* event : {"Gtid", "Query", "Table_map", "Write_rows", "Xid"})
            QVERIFY2(row_with(tree, event).isValid(), event);
        click_row(tree, row_with(tree, "SPRING"));
        EVENTUALLY(row_with(find<QTableView>(window, "rowTable"), "the mysql client").isValid());
        topology().source().query("CREATE TABLE shop.notes (id INT PRIMARY KEY)");
        click_button(window, "Overview");
    }

    void a_stalled_link_makes_the_chart_climb_and_alerts_while_minimised() {
        auto& window = user_->window;
        user_->select("orders-2");
        click_menu(window, "Demo", "Stalled link");
        window.showMinimized();
        EVENTUALLY(window.windowTitle().startsWith(u"1 critical"));
        window.showNormal();

        EVENTUALLY(user_->highest_charted("orders-2") > 6s);
        QVERIFY(user_->finding("receiver-stalled").accessibleName().contains(u"orders-2"));
        QCOMPARE(user_->state_of("orders-2"), u"stalled");
        QVERIFY2(user_->details().contains(u"Seconds_Behind_Source | 0\n"), qPrintable(user_->details()));
        const auto points = user_->charted("orders-2");
        QCOMPARE_GT(points.back().max, points[points.size() - 3].max);
    }

    void the_chart_marks_findings_and_streamed_ddl() {
        const auto& chart = find<charts::LagChart>(user_->window);
        for (const auto& text : {u"orders-2: receiver-stalled"_s, u"DDL on shop.notes"_s})
            EVENTUALLY(std::ranges::contains(chart.plot().marks, text, &charts::Mark::text));
    }

    void the_exported_csv_shows_the_climb() {
        const auto file = downloads_ / "lag.csv";
        click_button(user_->window, "Export report");
        auto& dialog = find<report::ExportDialog>(user_->window);
        type_into(find<QLineEdit>(dialog, "file"), QString::fromStdString(file));
        click_button(dialog, "Export");
        EVENTUALLY(user_->window.statusBar()->currentMessage().contains(u"lag.csv"));

        const auto lines = QString::fromStdString(read_file(file)).split(u'\n');
        QVERIFY(lines.front().startsWith(u"time,server,channel,lag_seconds"));
        std::vector<std::pair<WallTime, double>> climb;
        for (const auto& line : lines) {
            const auto cells = line.split(u',');
            if (cells.value(1) == u"orders-2" && cells[3].toDouble() > 2)
                climb.emplace_back(parse_time(cells[0].toStdString(), {}), cells[3].toDouble());
        }
        QCOMPARE_GE(climb.size(), 3U);
        QCOMPARE_GT(climb.back().second, 6);
        // Nothing arrives, so the lag grows by a second each second.
        const auto& [earlier, lag] = climb[climb.size() - 3];
        QCOMPARE_LT(std::abs(climb.back().second - lag - to_seconds(climb.back().first - earlier)), 0.5);
    }

    void a_click_on_the_climb_opens_what_the_replica_waits_for() {
        const auto applied =
            gtid::GtidSet::parse(topology().linked_replica().query_value("SELECT @@gtid_executed"));
        const auto awaited = applied.entries().front().intervals.back().last + 1;
        QWidget* chart = find<charts::LagChart>(user_->window).viewport();
        QTest::mouseDClick(chart, Qt::LeftButton, {}, {chart->width() - 45, 50});

        click_button(user_->window, "Open in Events");
        const auto& tree = find<QTreeView>(user_->window, "eventTree");
        const auto shown_number = [&] {
            const QString title = rows_of(tree).section(u'\n', 0, 0);
            return title.section(u':', -1).toLongLong();
        };
        // The way there is by time, and a neighbour may have been committed in the same instant.
        EVENTUALLY(shown_number() <= awaited && shown_number() >= awaited - 3);
        click_button(user_->window, "Overview");
        click_button(user_->window, "Back to live (Esc)");
    }

    void healing_ends_the_finding() {
        click_menu(user_->window, "Demo", "Stalled link");
        EVENTUALLY(user_->state_of("orders-2") == u"in sync");
        EVENTUALLY(user_->findings().contains(u"No problems found"));
    }

    void the_time_cursor_shows_the_stall_again_and_escape_returns() {
        auto& window = user_->window;
        auto& chart = find<charts::LagChart>(window);
        EVENTUALLY(user_->charted("orders-2").back().max < 1s);
        const auto peak = std::ranges::max(user_->charted("orders-2"), {}, &history::LagPoint::max);
        const charts::Canvas canvas(chart.plot(), Zone::Local, chart.viewport()->size());
        QTest::mouseClick(chart.viewport(), Qt::LeftButton, {},
                          {static_cast<int>(canvas.x_of(peak.time)), 50});
        // The scale decides whether that point lies on the spike, where a click also opens Trace.
        click_button(window, "Overview");

        EVENTUALLY(user_->state_of("orders-2") == u"stalled");
        QVERIFY(text_in(window).contains(u"The past: "_s +
                                         QString::fromStdString(format_time(peak.time, Zone::Local))));
        QVERIFY(user_->details().contains(u"Lag | "_s + QString::fromStdString(format_duration(peak.max))));
        QVERIFY(!text_in(user_->finding("receiver-stalled")).contains(u"Mute"));
        const WallTime polled = window.view_state().live().time;
        EVENTUALLY(window.view_state().live().time > polled);
        QCOMPARE(user_->state_of("orders-2"), u"stalled");
        QCOMPARE(window.windowTitle(), u"Relaylens demo");

        click_menu(window, "View", "Go to a time…");
        auto& field = find<QLineEdit>(find<QDialog>(window));
        type_into(field, u"3h"_s);
        QTest::keyClick(&field, Qt::Key_Return);
        EVENTUALLY(user_->state_of("orders-2") == u"no data");
        QVERIFY(user_->findings().contains(u"Nothing was recorded"));

        window.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&window));
        QTest::keyClick(&window, Qt::Key_Escape);
        QVERIFY(!window.view_state().past());
        QVERIFY(user_->findings().contains(u"No problems found"));
        EVENTUALLY(chart.plot().range.to > polled);
    }

    void pictures_are_saved_as_png_and_svg() {
        const auto save = [&](const char* entry, const char* name) {
            click_menu(user_->window, "File", entry);
            auto& dialog = find<QFileDialog>(user_->window);
            dialog.setDirectory(QString::fromStdString(downloads_.path()));
            find<QLineEdit>(dialog, "fileNameEdit").setText(QString::fromUtf8(name));
            click_button(dialog, "Save");
            return eventually([&] { return std::filesystem::exists(downloads_ / name); });
        };
        QVERIFY(save("Save topology as a picture…", "topology.svg"));
        QVERIFY(read_file(downloads_ / "topology.svg").contains(">orders-3</text>"));
        QVERIFY(save("Save lag chart as a picture…", "lag.png"));
        QCOMPARE(QImage(QString::fromStdString(downloads_ / "lag.png")).width(),
                 2 * find<charts::LagChart>(user_->window).width());
    }

    void a_finding_leads_to_its_transaction() {
        auto& window = user_->window;
        click_menu(window, "Demo", "Errant write");
        click_button(user_->finding("errant-transactions"), "Show its rows");
        click_button(window, "Open in Events");
        const auto& tree = find<QTreeView>(window, "eventTree");
        EVENTUALLY(row_with(tree, "reports:1").isValid());
        QVERIFY(row_with(tree, "Write_rows").isValid());

        click_button(window, "GTIDs");
        EVENTUALLY(row_with(find<QTableView>(window), "reports | 1 | 1 errant").isValid());
        click_button(window, "Overview");
    }

    void closing_leaves_no_server_and_nothing_of_the_users_changed() {
        click_button(user_->finding("errant-transactions"), "Mute");
        EVENTUALLY(user_->findings().contains(u"All findings are muted"));
        const auto process = topology().source().process_id();
        const auto data = topology().source().data_folder();
        click_menu(user_->window, "File", "Quit");
        QVERIFY(!user_->window.isVisible());
        user_.reset();

        QCOMPARE(::kill(process, 0), -1);
        QVERIFY(!std::filesystem::exists(data));
        for (const auto kind : {UserFolder::Config, UserFolder::Data, UserFolder::Cache})
            QVERIFY2(!std::filesystem::exists(user_folder(kind)), user_folder(kind).c_str());
    }

    void the_empty_window_starts_the_demo_in_its_place() {
        Operator user;
        click_button(user.window, "Start the demo");
        QVERIFY(!user.window.isVisible());
        const auto windows = QApplication::topLevelWidgets();
        const auto shown = std::ranges::find(windows, u"Relaylens demo"_s, &QWidget::windowTitle);
        QVERIFY(shown != windows.end());
        const QPointer demo_window = *shown;
        QVERIFY(text_in(*demo_window).contains(u"Starting the demo"));
        demo_window->close();
        EVENTUALLY(demo_window.isNull());
    }
};

std::unique_ptr<QObject> demo_suite() {
    return std::make_unique<DemoTest>();
}

} // namespace relaylens::test

#include "demo_test.moc"
