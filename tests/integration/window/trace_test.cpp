#include "tests/integration/window/suites.h"
#include "tests/support/home.h"
#include "tests/window/operator/operator.h"
#include "ui/charts/canvas.h"
#include "ui/charts/lag_chart.h"
#include "ui/gtids/coverage_model.h"
#include "ui/topology/graph_view.h"
#include "ui/trace/speed_up_chart.h"
#include "ui/trace/trace_view.h"

#include <QApplication>
#include <QClipboard>
#include <QElapsedTimer>
#include <QTableView>
#include <QTreeView>

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;

/// From each of the demo's incidents to its transaction, and back.
class TraceTest : public QObject {
    Q_OBJECT

    const demo::Topology& topology() const { return user_->window.demo()->topology(); }
    tracing::TraceView& page() const { return find<tracing::TraceView>(user_->window); }
    QString changes() const { return rows_of(find<QTableView>(page(), "Changes")); }
    bool shows_overview() const { return look_for<topology::GraphView>(user_->window) != nullptr; }

    /// The one click that leads from the symptom to the rows.
    void trace_by(const char* incident, const std::function<void()>& click) {
        QElapsedTimer since_click;
        since_click.start();
        click();
        find<QTableView>(page(), "Changes");
        qInfo("%s: answered in %lld ms", incident, since_click.elapsed());
    }

    void trace_finding(const char* code, const char* link) {
        QWidget& finding = user_->finding(code);
        trace_by(code, [&] { click_button(finding, link); });
    }

    /// The GTID that the server itself says it is to apply next, as the window names it.
    static QString next_for(const demo::Server& replica) {
        const auto applied = gtid::GtidSet::parse(replica.query_value("SELECT @@gtid_executed"));
        return u"orders-1:%1 "_s.arg(applied.entries().front().intervals.front().last + 1);
    }

    void press_alt(Qt::Key key) {
        user_->window.activateWindow();
        EVENTUALLY(QApplication::activeWindow() == &user_->window);
        QTest::keyClick(&user_->window, key, Qt::AltModifier);
    }

    Home home_;
    std::optional<Operator> user_;

private Q_SLOTS:
    void initTestCase() {
        home_.move_in();
        user_.emplace(window::Startup{.demo = demo::DemoOptions{.spike_after = {}}});
        user_->window.resize(1280, 720);
        EVENTUALLY(user_->state_of("reports") == u"in sync");
        QVERIFY(!find<QPushButton>(user_->window, "Back").isEnabled());
        click_menu(user_->window, "Demo", "Lock on a replica");
    }

    void an_errant_write_from_the_finding_and_from_the_gtids() {
        auto& window = user_->window;
        click_menu(window, "Demo", "Errant write");
        trace_finding("errant-transactions", "Show its rows");
        QVERIFY2(changes().contains(u"INSERT | shop.coupons | code = STAFF-1"), qPrintable(changes()));
        for (const auto* text : {u"It changed data", u"does not reconcile the data", u"Run on orders-1",
                                 u"Undo the changes", u"and no other server"})
            QVERIFY2(text_in(page()).contains(QStringView(text)), qPrintable(text_in(page())));
        QVERIFY(!text_in(window).contains(u"Streaming from"));
        click_button(window, "←");
        QVERIFY(shows_overview());

        click_button(window, "GTIDs");
        auto& coverage = find<QTableView>(window, "GTIDs by origin and server");
        EVENTUALLY(row_with(coverage, "1 errant").isValid());
        click_row(coverage, row_with(coverage, "1 errant").siblingAtColumn(gtids::CoverageModel::Link));
        QVERIFY(changes().contains(u"STAFF-1"));
        QTest::mouseClick(&page(), Qt::BackButton);
        QVERIFY(coverage.isVisible());
        QTest::mouseClick(coverage.viewport(), Qt::BackButton);
        QVERIFY(shows_overview());
    }

    void a_duplicate_key_opens_at_its_row_and_links_the_errant_write() {
        auto& window = user_->window;
        click_menu(window, "Demo", "Duplicate key");
        user_->finding("applier-error");
        EVENTUALLY(user_->server("reports")->errant.count() == 2);
        auto& finding = user_->finding("applier-error");
        click_button(finding, "Repair SQL");
        EVENTUALLY(text_in(finding).contains(u"Deletes from shop.coupons"));
        click_button(finding, "Copy SQL");
        const QString of_overview = QApplication::clipboard()->text();
        QApplication::clipboard()->clear();
        trace_finding("applier-error", "Show the row");
        QVERIFY2(changes().contains(u"code = SPRING-2 | ✕ already on reports"), qPrintable(changes()));
        QVERIFY(row_with(find<QTableView>(page(), "Columns of the row"), "marketing | analyst").isValid());
        QVERIFY(text_in(page()).contains(u"This discards 1 row inserted into shop.coupons"));
        click_button(page(), "Copy SQL");
        QCOMPARE(QApplication::clipboard()->text(), of_overview);
        QVERIFY(QApplication::clipboard()->text().contains(QRegularExpression(
            QStringLiteral("\nDELETE IGNORE FROM `shop`.`coupons` WHERE .*`code` = 'SPRING-2'"))));
        click_button(page(), "After how long?");
        EVENTUALLY(text_in(page()).contains(u"orders-2 after"));

        click_button(page(), "Show the errant transaction");
        EVENTUALLY(row_with(find<QTableView>(page(), "Columns of the row"), "SPRING-2").isValid() &&
                   changes().contains(u"STAFF-1"));
        press_alt(Qt::Key_Left);
        QVERIFY2(text_in(page()).contains(u"Why did reports stop?"), qPrintable(text_in(page())));
        QVERIFY2(changes().contains(u"already on reports"), qPrintable(text_in(page())));
    }

    void events_says_where_a_transaction_is_and_steps_between_transactions() {
        auto& window = user_->window;
        click_button(page(), "Open in Events");
        const auto& tree = find<QTreeView>(window, "eventTree");
        EVENTUALLY(row_with(tree, "SPRING-2").isValid());
        const auto& reached = find<QFrame>(window, "Reached");
        for (const auto* text : {u"orders-1 wrote it", u"orders-2 applied", u"reports received, not applied"})
            QVERIFY2(text_in(reached).contains(QStringView(text)), qPrintable(text_in(reached)));

        auto& list = find<QTableView>(window, "transactionTable");
        EVENTUALLY(list.model()->rowCount() > list.currentIndex().row() + 1);
        click_row(list, list.currentIndex().siblingAtRow(list.currentIndex().row() + 1));
        EVENTUALLY(!row_with(tree, "SPRING-2").isValid());
        press_alt(Qt::Key_Left);
        EVENTUALLY(row_with(tree, "SPRING-2").isValid());
        press_alt(Qt::Key_Right);
        EVENTUALLY(!row_with(tree, "SPRING-2").isValid());
        for (int step = 0; step < 3; ++step)
            click_button(window, "←");
        QVERIFY(shows_overview());
    }

    void a_lock_from_the_node() {
        auto& window = user_->window;
        click_menu(window, "Demo", "Stalled link");
        EVENTUALLY(user_->state_of("orders-3") == u"lagging");
        auto& graph = find<topology::GraphView>(window);
        const QRectF card = graph.card_of(*user_->server("orders-3"));
        const QPointF why = card.topLeft() + QPointF(card.width() * 0.87, card.height() * 0.8);
        trace_by("lock", [&] { QTest::mouseClick(&graph, Qt::LeftButton, {}, why.toPoint()); });
        QVERIFY(text_in(page()).contains(u"Why is orders-3 behind?"));
        QVERIFY2(text_in(page()).contains(next_for(topology().direct_replica())),
                 qPrintable(text_in(page())));
        EVENTUALLY(text_in(page()).contains(u"KILL "));

        click_menu(window, "Servers", "Would more workers help?");
        QVERIFY(find<tracing::SpeedUpChart>(page()).accessibleDescription().startsWith(u"4 workers"));
        QVERIFY(text_in(page()).contains(u"An upper bound"));
        click_button(window, "←");
        click_button(window, "←");
        QVERIFY(shows_overview());
        click_menu(window, "Demo", "Lock on a replica");
    }

    void a_stalled_link_from_the_finding() {
        trace_finding("receiver-stalled", "Show why");
        QVERIFY2(text_in(page()).contains(next_for(topology().linked_replica())),
                 qPrintable(text_in(page())));
        QVERIFY(text_in(page()).contains(u"orders-2 not received"));
        click_button(user_->window, "←");
        QVERIFY(shows_overview());
    }

    void a_huge_transaction_from_its_spike_in_the_chart() {
        auto& window = user_->window;
        EVENTUALLY(user_->charted("orders-3").back().max < 500ms);
        click_menu(window, "Demo", "Huge transaction");
        // How high the spike gets depends on the machine, so it is told by the bytes that wait.
        const auto is_held_up = [&] {
            const auto& channel = user_->server("orders-3")->channels.front();
            return channel.bytes_behind > 1'000'000U && channel.lag.value > 200ms;
        };
        EVENTUALLY(is_held_up());
        const WallTime held_up = window.view_state().live().time;
        EVENTUALLY(user_->charted("orders-3").back().time > held_up - 500ms);
        const auto spike = user_->charted("orders-3").back();
        auto& chart = find<charts::LagChart>(window);
        const charts::Canvas canvas(chart.plot(), Zone::Local, chart.viewport()->size());
        const QPoint place(static_cast<int>(canvas.x_of(spike.time)) - 1,
                           static_cast<int>(canvas.y_of(spike.max)));
        trace_by("huge transaction",
                 [&] { QTest::mouseDClick(chart.viewport(), Qt::LeftButton, {}, place); });
        for (const auto* text :
             {u"Why was orders-3 behind?", u"500,000 rows inserted into shop.price_history"})
            QVERIFY2(text_in(page()).contains(QStringView(text)), qPrintable(text_in(page())));
        QCOMPARE(window.width(), 1280);

        const WallTime moment = window.view_state().past().value().time;
        click_button(window, "←");
        QVERIFY(shows_overview());
        QVERIFY(!window.view_state().past());
        click_button(window, "→");
        EVENTUALLY(window.view_state().past() && text_in(page()).contains(u"500,000 rows"));
        QCOMPARE(window.view_state().past()->time, moment);
    }

    void cleanupTestCase() { user_.reset(); }
};

std::unique_ptr<QObject> trace_suite() {
    return std::make_unique<TraceTest>();
}

} // namespace relaylens::test

#include "trace_test.moc"
