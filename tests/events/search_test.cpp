#include "models/findings/diagnosis.h"
#include "models/platform/io/files.h"
#include "tests/events/events_test.h"
#include "ui/events/activity_strip.h"
#include "ui/events/inspector.h"

#include <QClipboard>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSignalSpy>

namespace relaylens::test {

using namespace Qt::StringLiterals;

void EventsTest::filters_sorts_and_narrows_in_time() {
    run("INSERT INTO orders VALUES (1, 'open', 'needle'); INSERT INTO carts VALUES (1, 10), (2, 20), (3, 30);"
        "BEGIN; DELETE FROM carts WHERE id = 1; INSERT INTO orders (id) VALUES (2), (3); COMMIT;"
        "DO SLEEP(1.1); TRUNCATE carts");
    stream(4);
    const QStringList all{u"+1 | "_s, u"+3 | "_s, u"+2 | −1"_s, u" | "_s};
    const auto counts = [&] { return lines_of(ui_->list(), {Column::Inserted, Column::Deleted}); };
    const std::vector<std::pair<QString, QStringList>> cases{{u"table:carts"_s, all.mid(1)},
                                                             {u"table:orders type:delete"_s, {}},
                                                             {u"table:carts type:delete"_s, {all[2]}},
                                                             {u"NEEDLE or type:ddl"_s, {all[0], all[3]}},
                                                             {u"rows = 3 row.total > 15"_s, {all[1]}},
                                                             {u"gtid:"_s + last_gtid(), {all[3]}},
                                                             {{}, all}};
    for (const auto& [filter, expected] : cases) {
        ui_->type_filter(filter);
        if (expected.isEmpty())
            TRY_CONTAINS(ui_->text_in("emptyList"), u"No transaction matches");
        QTRY_COMPARE(counts(), expected);
    }
    ui_->type_filter(u"rows > many"_s);
    TRY_CONTAINS(ui_->text_in("answerNotice"), u"expected a whole number");
    QCOMPARE(counts(), all);

    auto& edit = ui_->find<QLineEdit>("filterEdit");
    edit.clear();
    QTest::keyClicks(&edit, u"table:or"_s);
    QTest::keyClick(&edit, Qt::Key_Tab);
    QCOMPARE(edit.text(), u"table:orders"_s);
    ui_->type_filter({});

    QHeaderView& header = *ui_->list().horizontalHeader();
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                      {header.sectionViewportPosition(Column::Rows) + 20, 5});
    QTRY_COMPARE(lines_of(ui_->list(), {Column::Rows}), (QStringList{u"3"_s, u"3"_s, u"1"_s, {}}));
    const QPoint inserted(header.sectionViewportPosition(Column::Inserted) + 20, 5);
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, inserted);
    QTRY_COMPARE(counts(), (QStringList{all[1], all[2], all[0], all[3]}));
    // The first sort has left the same transaction in the panes, which this one reads again.
    QTRY_VERIFY(ui_->list().currentIndex().row() == 0 &&
                !ui_->view.findChild<events::Inspector*>()->loading());
    TRY_CONTAINS(ui_->current_path(), u"INSERT shop.carts");
    QTRY_COMPARE(lines_of(ui_->values(), {0, 2}).value(1), u"total | 10"_s);
    click(ui_->values(), 1, 2);
    ui_->choose_from_menu(ui_->values(), {u"Filter by this value"_s});
    QTRY_COMPARE(counts(), (QStringList{all[1], all[2]}));
    ui_->type_filter({});
    ui_->click("followButton");
    QTRY_COMPARE(counts(), all);

    auto& strip = *ui_->view.findChild<events::ActivityStrip*>();
    const auto drag_over_right_edge = [&] {
        QTest::mousePress(&strip, Qt::LeftButton, {}, {strip.width() * 9 / 10, 10});
        QTest::mouseRelease(&strip, Qt::LeftButton, {}, {strip.width() - 1, 10});
        return ui_->find<QWidget>("wholeRangeButton").isVisible();
    };
    QTRY_VERIFY(drag_over_right_edge());
    QTRY_COMPARE(counts(), QStringList{all[3]});
    ui_->click("wholeRangeButton");
    QTRY_COMPARE(counts(), all);
}

void EventsTest::reads_a_filter_s_time_in_the_zone_shown() {
    run("INSERT INTO orders (id) VALUES (1)");
    stream(1);
    const QString in_an_hour = ask("SELECT UTC_TIMESTAMP() + INTERVAL 1 HOUR");
    for (const auto& [zone, listed] : {std::pair{Zone::Local, 0}, {Zone::Utc, 1}}) {
        ui_->view.set_zone(zone);
        ui_->type_filter(u"time < '%1'"_s.arg(in_an_hour));
        if (listed == 0)
            TRY_CONTAINS(ui_->text_in("emptyList"), u"No transaction matches");
        QTRY_COMPARE(ui_->listed(), listed);
    }
}

void EventsTest::follows_a_row_through_changes_of_its_key() {
    run("INSERT INTO orders (id) VALUES (9), (1); UPDATE orders SET id = 2 WHERE id = 1;"
        "UPDATE orders SET status = 'other' WHERE id = 9; UPDATE orders SET status = 'paid' WHERE id = 2;"
        "INSERT INTO carts VALUES (2, 2); UPDATE orders SET id = 3 WHERE id = 2; DELETE FROM orders WHERE id "
        "= 3");
    stream(7);
    const QStringList all = lines_of(ui_->list());
    click(ui_->list(), 3);
    QTRY_COMPARE(lines_of(ui_->values(), {3}).value(1), u"+ paid"_s);
    ui_->click("historyButton");
    QTRY_COMPARE(lines_of(ui_->list()), (QStringList{all[0], all[1], all[3], all[5], all[6]}));
    QTRY_COMPARE(ui_->current_line(), all[3]);
    click(ui_->list(), 0);
    TRY_CONTAINS(ui_->current_path(), u"Write"_s);
    QVERIFY(ui_->current_path().endsWith(u"id = 1"));
}

void EventsTest::leaves_other_holders_of_a_key_out_of_a_history() {
    run("INSERT INTO carts VALUES (1, 0), (2, 0); DELETE FROM carts;"
        "INSERT INTO carts VALUES (1, 10); UPDATE carts SET id = 2; INSERT INTO carts VALUES (1, 0);"
        "UPDATE carts SET total = 11 WHERE id = 2; DELETE FROM carts WHERE id = 2;"
        "UPDATE carts SET id = 2; UPDATE carts SET id = 3");
    stream(9);
    const QStringList all = lines_of(ui_->list());
    click(ui_->list(), 5);
    QTRY_COMPARE(lines_of(ui_->values(), {3}).value(1), u"+ 11"_s);
    ui_->click("historyButton");
    QTRY_COMPARE(lines_of(ui_->list()), (QStringList{all[2], all[3], all[5], all[6]}));
}

void EventsTest::helps_with_filters_and_saves_only_harmless_ones() {
    run("INSERT INTO orders VALUES (1, 'open', REPEAT('long ', 100)), (2, 'open', NULL); DELETE FROM orders "
        "LIMIT 1");
    stream(2);
    ui_->type_filter(u"row.stauts = open"_s);
    TRY_CONTAINS(ui_->text_in("logProblems"), u"column stauts. shop.orders has id, status, note.");
    ui_->type_filter(u"table:orders"_s);
    QTRY_COMPARE(ui_->listed(), 2);
    QTRY_COMPARE(ui_->text_in("logProblems"), QString());
    QCOMPARE(ui_->view.filters_to_save(), QStringList{u"table:orders"_s});

    // A grid cuts what it shows, but not what it filters by.
    click(ui_->list(), 0);
    TRY_CONTAINS(ui_->current_path(), u"INSERT");
    click(ui_->tree(), ui_->tree().currentIndex().parent().parent());
    QTRY_COMPARE(lines_of(ui_->values(), {0}), (QStringList{u"1"_s, u"2"_s}));
    click(ui_->values(), 0, 2);
    ui_->choose_from_menu(ui_->values(), {u"Filter by this value"_s});
    auto& edit = ui_->find<QLineEdit>("filterEdit");
    QCOMPARE(edit.text(),
             u"table:orders table:shop.orders row.note = \"%1\""_s.arg(u"long "_s.repeated(100)));

    ui_->view.activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&ui_->view));
    ui_->view.setFocus();
    QTest::keyClick(&ui_->view, Qt::Key_F, Qt::ControlModifier);
    QVERIFY(edit.hasFocus());

    ui_->view.set_saved_filters({u"type:delete"_s});
    ui_->type_filter({});
    QTest::keyClick(&edit, Qt::Key_Down);
    QTest::keyClick(&edit, Qt::Key_Tab);
    QCOMPARE(edit.text(), u"type:delete"_s);
}

void EventsTest::notes_the_replica_that_a_transaction_held_up() {
    run("INSERT INTO carts VALUES (1, 1); INSERT INTO carts VALUES (2, 2)");
    stream(2);
    const auto blame = [&](replication::Cause cause, int seconds) {
        replication::Snapshot snapshot;
        replication::Server& replica = snapshot.servers.emplace_back();
        replica.name = "db3";
        replication::Channel& channel = replica.channels.emplace_back();
        channel.lag.at_least = std::chrono::seconds(seconds);
        channel.diagnosis = std::make_shared<const replication::Diagnosis>(
            replication::Diagnosis{.cause = cause, .transaction = last_gtid().toStdString()});
        ui_->view.note_delays(snapshot);
    };
    blame(replication::Cause::LockWait, 21);
    blame(replication::Cause::Network, 50);
    ui_->view.note_delays({});
    QCOMPARE(lines_of(ui_->list(), {Column::Notes}), (QStringList{{}, u"▲ held up db3, 21.0 s behind"_s}));
}

void EventsTest::activity_leads_to_unsafe_statements() {
    run("SET binlog_format = STATEMENT; BEGIN; INSERT INTO carts VALUES (1, 1); DELETE FROM orders LIMIT 1; "
        "COMMIT;"
        "INSERT INTO carts VALUES (2, 2)");
    stream(2);
    ui_->activity.show();
    auto& unsafe = ui_->find<QTableView>("latestUnsafe");
    QTRY_COMPARE(lines_of(unsafe, {1}), QStringList{u"▲ limit  DELETE FROM orders LIMIT 1"_s});
    QCOMPARE(lines_of(ui_->find<QTableView>("busiestTables"), {0, 4}),
             (QStringList{u"shop.carts | 2"_s, u"shop.orders | 1"_s}));
    click(unsafe, 0, 1);
    ui_->activity.hide();
    TRY_CONTAINS(ui_->current_line(), u"▲ unsafe: limit · statement DELETE FROM orders LIMIT 1");
    TRY_CONTAINS(ui_->current_line(), u"shop.carts, orders");
    ui_->type_filter(u"unsafe"_s);
    TRY_CONTAINS(ui_->text_in("unsafeNote"), u"LIMIT may pick other rows");
}

void EventsTest::asks_before_an_undo_would_lose_later_changes() {
    run("INSERT INTO orders VALUES (1, 'open', ''), (2, 'open', ''); UPDATE orders SET status = 'lost';"
        "UPDATE orders SET status = 'paid' WHERE id = 2");
    stream(3);
    click(ui_->list(), 1);
    QGuiApplication::clipboard()->clear();
    ui_->choose_from_menu(ui_->list(), {u"Copy transactions as"_s, u"undo SQL"_s});
    QTRY_VERIFY(ui_->view.findChild<QDialog*>(u"conflictsDialog"_s));
    QVERIFY(QGuiApplication::clipboard()->text().isEmpty());
    TRY_CONTAINS(
        ui_->view.findChild<QDialog*>(u"conflictsDialog"_s)->findChild<QPlainTextEdit*>()->toPlainText(),
        u"shop.orders, id = 2: status was changed");
    ui_->click("keepButton");
    TRY_CONTAINS(ui_->text_in("answerNotice"), u"Copied as undo SQL");
    Launch client = server_.client("mysql");
    client.input = QGuiApplication::clipboard()->text().toStdString();
    QCOMPARE(run_process(client).status, 0);
    QCOMPARE(ask("SELECT GROUP_CONCAT(status ORDER BY id) FROM orders"), u"open,paid"_s);
}

void EventsTest::copies_sql_that_undoes_a_row_and_exports_a_selection() {
    run("INSERT INTO orders VALUES (1, 'open', '=1+1'), (2, 'open', NULL), (3, 'open', '');"
        "BEGIN; INSERT INTO carts VALUES (1, -5); UPDATE orders SET status = 'lost'; COMMIT");
    stream(2);
    ui_->type_filter(u"type:update row.id = 2"_s);
    TRY_CONTAINS(ui_->current_path(), u"id = 2");
    QTRY_COMPARE(lines_of(ui_->values(), {2}).value(0), u"2"_s);
    ui_->click("copyUndoButton");
    TRY_CONTAINS(ui_->text_in("answerNotice"), u"Copied as undo SQL");
    Launch client = server_.client("mysql");
    client.input = QGuiApplication::clipboard()->text().toStdString();
    QCOMPARE(run_process(client).status, 0);
    QCOMPARE(ask("SELECT CONCAT(GROUP_CONCAT(status ORDER BY id), (SELECT total FROM carts)) FROM orders"),
             u"lost,open,lost-5"_s);

    ui_->type_filter({});
    QTRY_COMPARE(ui_->listed(), 3);
    click(ui_->list(), 0);
    click(ui_->list(), 1, 0, Qt::ShiftModifier);
    ui_->choose_from_menu(ui_->list(), {u"Copy transactions as"_s, u"JSON"_s});
    TRY_CONTAINS(ui_->text_in("answerNotice"), u"Copied as JSON");
    QCOMPARE(QGuiApplication::clipboard()->text().count(u'\n'), 7);

    ui_->choose_from_menu(ui_->list(), {u"Export transactions as"_s, u"CSV…"_s});
    auto* dialog = ui_->view.findChild<QFileDialog*>();
    auto* name = dialog->findChild<QLineEdit*>(u"fileNameEdit"_s);
    name->setText(theme::qt((ui_->cache / "out").native()));
    QTest::keyClick(name, Qt::Key_Return);
    TRY_CONTAINS(ui_->text_in("answerNotice"), u"Exported to");
    const QString csv = theme::qt(read_file(ui_->cache / "out.csv"));
    for (const auto* ending :
         {u",1,insert,shop,orders,note,,'=1+1,\n", u",2,insert,shop,orders,note,,NULL,\n",
          u",3,insert,shop,orders,note,,\"\",\n", u",1,insert,shop,carts,total,,-5,\n",
          u",4,update,shop,orders,status,open,lost,\n"})
        TRY_CONTAINS(csv, QStringView(ending));
}

void EventsTest::activity_leads_to_its_transactions() {
    run("INSERT INTO carts VALUES (1, 0), (2, 0); UPDATE carts SET total = 1 WHERE id = 2;"
        "BEGIN; UPDATE carts SET total = 2 WHERE id = 2; DO SLEEP(2); COMMIT;"
        "INSERT INTO orders VALUES (1, 'open', REPEAT('x', 5000)); CREATE TABLE t (a INT)");
    stream(5);
    ui_->activity.show();
    auto& tables = ui_->find<QTableView>("busiestTables");
    QTRY_COMPARE(lines_of(tables, {0, 1, 2}),
                 (QStringList{u"shop.carts | +2 | 2"_s, u"shop.orders | +1 | "_s}));
    QCOMPARE(lines_of(ui_->find<QTableView>("hotRows")), QStringList{u"shop.carts row.id = 2 | 3"_s});
    QCOMPARE(lines_of(ui_->find<QTableView>("longestTransactions"), {1}), QStringList{u"shop.carts"_s});
    QCOMPARE(lines_of(ui_->find<QTableView>("latestDdl"), {1}), QStringList{u"CREATE TABLE t (a INT)"_s});
    TRY_CONTAINS(ui_->text_in("activityTotals"), u"4 in row format (80.0 %)");

    const QSignalSpy opened(&ui_->view, &events::EventsView::opened);
    click(ui_->find<QTableView>("largestTransactions"), 0);
    TRY_CONTAINS(ui_->current_path(), u"INSERT shop.orders");
    click(ui_->find<QTableView>("hotRows"), 0);
    QTRY_COMPARE(ui_->listed(), 3);
    QTRY_COMPARE(lines_of(tables, {0}), QStringList{u"shop.carts"_s});
    QCOMPARE(opened.size(), 2);
}

} // namespace relaylens::test
