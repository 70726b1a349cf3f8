#include "models/items/job_runner.h"
#include "models/log/cache/server_session.h"
#include "models/platform/io/files.h"
#include "tests/events/events_test.h"
#include "tests/support/capture/binlogs.h"
#include "ui/events/bytes_view.h"

#include <QAbstractItemModelTester>
#include <QDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>

#include <fmt/format.h>

namespace relaylens::test {

using namespace Qt::StringLiterals;

void EventsTest::shows_a_committed_row_with_its_names_and_bytes() {
    bool picked = false;
    QTimer::singleShot(0, [&] { picked = choose({theme::qt(server_.name())}); });
    ui_->click("serverPicker");
    QTRY_VERIFY(picked);
    TRY_CONTAINS(ui_->text_in("emptyList"), u"Waiting for the next transaction");

    run("INSERT INTO orders VALUES (7, 'open', '<b>é</b>')");
    QTRY_COMPARE(lines_of(ui_->values(), {0, 2}),
                 (QStringList{u"id key | 7"_s, u"status | open"_s, u"note | <b>é</b>"_s}));
    QCOMPARE(lines_of(ui_->list(), {Column::Tables, Column::Inserted}), QStringList{u"shop.orders | +1"_s});
    QCOMPARE(ui_->current_path(), u"INSERT shop.orders > %1 > id = 7"_s.arg(rows_event("Write")));
    TRY_CONTAINS(ui_->text_in("namesNote"), u"names from " + theme::qt(server_.address()));
    TRY_CONTAINS(ui_->view.status_text(), u"Streaming from db1");

    auto& bytes = *ui_->view.findChild<events::BytesView*>();
    click(ui_->values(), 1, 2);
    QCOMPARE(bytes.highlighted_hex(), u"04 6f 70 65 6e"_s);
    const std::size_t note = read_file(server_.binlog_files().back()).rfind("<b>");
    QTest::mouseClick(bytes.viewport(), Qt::LeftButton, {}, bytes.rect_of_byte(note).center());
    QCOMPARE(ui_->values().currentIndex().row(), 2);
}

void EventsTest::pausing_and_stopping_lose_nothing() {
    run("INSERT INTO orders (id) VALUES (1); INSERT INTO orders (id) VALUES (2)");
    stream(2);
    click(ui_->list(), 0);
    QVERIFY(!ui_->find<QPushButton>("followButton").isChecked());
    run("INSERT INTO orders (id) VALUES (3)");
    QTRY_COMPARE(ui_->listed(), 3);
    TRY_CONTAINS(ui_->current_path(), u"id = 1");

    ui_->click("stopButton");
    TRY_CONTAINS(ui_->view.status_text(), u"Not streaming");
    run("INSERT INTO orders (id) VALUES (4); FLUSH BINARY LOGS; INSERT INTO orders (id) VALUES (5)");
    ui_->click("stopButton");
    ui_->click("followButton");
    TRY_CONTAINS(ui_->current_path(), u"id = 5");
    QCOMPARE(ui_->listed(), 5);
}

void EventsTest::the_capture_is_a_private_binlog_and_can_be_erased() {
    run("INSERT INTO orders VALUES (1, 'kept-on-disk', NULL)");
    stream(1);
    const auto files = ui_->cache_files();
    QCOMPARE(files.size(), 1U);
    using std::filesystem::perms;
    QCOMPARE(std::filesystem::status(files[0]).permissions(), perms::owner_read | perms::owner_write);
    const ProcessResult read =
        run_process(server_.client("mysqlbinlog", {"-v", "--verify-binlog-checksum", files[0]}));
    QVERIFY2(read.status == 0 && read.output.contains("@2='kept-on-disk'"), read.errors.c_str());

    ui_->click("eraseButton");
    QTRY_VERIFY(ui_->cache_files().empty());
    QTRY_VERIFY(ui_->find<QPushButton>("serverPicker").isVisible());
    QCOMPARE(ui_->view.status_text(), QString());
}

void EventsTest::a_small_quota_drops_the_oldest() {
    constexpr std::uint64_t quota = 64 << 10, written = 150;
    const log::CaptureCache cache(ui_->cache.path());
    cache.set_quota(quota);
    log::ServerSession server(server_.monitor_login(), cache);
    server.session().resume();
    QTRY_VERIFY(server.holdings().confirmed && !ui_->cache_files().empty());
    QTRY_VERIFY(!server.holdings().index->has_dropped({}));
    const auto index = server.holdings().index;
    items::TransactionListModel model;
    const QAbstractItemModelTester tester(&model);
    model.set_query(index, {});
    for (std::uint64_t id = 1; id <= written; ++id) {
        run(fmt::format("INSERT INTO orders VALUES ({}, 'open', REPEAT('x', 1000))", id));
        // The tester cannot bear rows that go while it looks at them.
        if (id % 25 == 0) {
            QTRY_COMPARE(index->bounds().end, log::TransactionNumber{id});
            QTRY_VERIFY(index->find(index->bounds().first)->extent->path == ui_->cache_files().front());
            model.refresh();
        }
    }
    QVERIFY(model.rowCount() > 30 && model.rowCount() < 60);
    QVERIFY(model.index(0, Column::Notes).data().toString().contains(u"dropped for the quota"));

    std::uint64_t on_disk = 0;
    std::vector<std::string> arguments{"-v", "--verify-binlog-checksum"};
    for (const auto& file : ui_->cache_files()) {
        on_disk += std::filesystem::file_size(file);
        arguments.push_back(file);
    }
    QCOMPARE_LE(on_disk, quota);
    QCOMPARE(theme::qt(run_process(server_.client("mysqlbinlog", arguments)).output).count(u"### INSERT"),
             model.rowCount());

    const log::IndexedTransaction oldest = *model.transaction_at(0);
    QCOMPARE(index->seek(oldest.place()), oldest.number);
    const log::TransactionSource source{index, oldest};
    QCOMPARE(log::read_outline(source, {}).root.row_count, 1U);
}

void EventsTest::marks_a_gap_and_fetches_it_on_request() {
    run("INSERT INTO orders (id) VALUES (1)");
    const QString first = last_gtid();
    for (int id = 2; id <= 4; ++id)
        run(fmt::format(
            "INSERT INTO carts VALUES ({0}, 0); INSERT INTO orders SELECT {0} * 100 + a.id * 10 + b.id, '', "
            "REPEAT('x', 60000) FROM (SELECT 1 id UNION SELECT 2 UNION SELECT 3) a, "
            "(SELECT 1 id UNION SELECT 2) b",
            id));
    run("BEGIN; INSERT INTO orders (id) VALUES (50), (51); INSERT INTO orders (id) VALUES (52), (53); "
        "COMMIT");
    for (const int change : {0, 3, 1, 0}) {
        ui_->view.open_transaction(server_.definition(), last_gtid().toStdString(), change);
        TRY_CONTAINS(ui_->current_path(), u"id = %1"_s.arg(50 + change));
    }
    QCOMPARE(ui_->listed(), 1);
    const QPoint erase_at = ui_->find<QPushButton>("eraseButton").pos();

    ui_->go_to(first);
    TRY_CONTAINS(ui_->current_path(), u"id = 1");
    QTRY_COMPARE(ui_->listed(), 4);
    TRY_CONTAINS(lines_of(ui_->list(), {Column::Notes}).back(), u"gap above: not fetched");
    TRY_CONTAINS(ui_->find<QPushButton>("gapButton").text(), u"1 gap");
    QTRY_COMPARE(ui_->find<QPushButton>("eraseButton").pos(), erase_at);

    const auto gap = ui_->view.stream()->index->gaps().at(0);
    bool chosen = false;
    QTimer::singleShot(0, [&] { chosen = choose({theme::qt(log::gap_text(gap)), u"Fetch"_s}); });
    ui_->click("gapButton");
    QTRY_VERIFY(chosen);
    QTRY_COMPARE(ui_->listed(), 8);
    QTRY_VERIFY(!ui_->find<QPushButton>("gapButton").isVisible());

    ui_->click("followButton");
    run("INSERT INTO orders (id) VALUES (6)");
    TRY_CONTAINS(ui_->current_path(), u"id = 6");
    QCOMPARE(ui_->listed(), 9);
}

void EventsTest::keeps_its_order_when_another_window_fetches() {
    run("INSERT INTO orders (id) VALUES (1), (2)");
    const QString older = last_gtid();
    run("FLUSH BINARY LOGS; INSERT INTO orders (id) VALUES (3); INSERT INTO orders (id) VALUES (4), (5), "
        "(6)");
    stream(2);
    QHeaderView& header = *ui_->list().horizontalHeader();
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                      {header.sectionViewportPosition(Column::Rows) + 20, 5});
    QTRY_COMPARE(lines_of(ui_->list(), {Column::Rows}), (QStringList{u"3"_s, u"1"_s}));
    click(ui_->list(), 1);

    log::ServerSession(server_.monitor_login(), log::CaptureCache(ui_->cache / "captures"))
        .find(log::parse_place(older.toStdString(), {}), {});
    QTRY_COMPARE(lines_of(ui_->list(), {Column::Rows}), (QStringList{u"3"_s, u"2"_s, u"1"_s}));
    QTRY_COMPARE(ui_->list().currentIndex().row(), 2);
    TRY_CONTAINS(ui_->current_path(), u"id = 3");
}

void EventsTest::tells_of_a_reset_and_names_the_columns_after_it() {
    run("INSERT INTO orders (id) VALUES (1); INSERT INTO orders (id) VALUES (2)");
    stream(2);
    ui_->view.open_files({server_.binlog_files().back()});
    items::wait_for_jobs();
    reset_binlog(server_);
    run("INSERT INTO orders (id) VALUES (3)");
    stream(1);
    TRY_CONTAINS(ui_->text_in("answerNotice"), u"may lack the old log's last transactions");
    TRY_CONTAINS(ui_->current_path(), u"id = 3");

    ui_->click("stopButton");
    TRY_CONTAINS(ui_->view.status_text(), u"Not streaming");
    reset_binlog(server_);
    run("ALTER TABLE orders CHANGE id number INT; INSERT INTO orders (number) VALUES (4)");
    ui_->click("stopButton");
    TRY_CONTAINS(ui_->current_path(), u"number = 4");
}

void EventsTest::the_quota_is_set_and_all_is_erased_from_the_cache_menu() {
    run("INSERT INTO orders (id) VALUES (1)");
    stream(1);
    TRY_CONTAINS(ui_->view.status_text(), u"of 4");
    const auto choose_entry = [&](const QString& entry) {
        bool chosen = false;
        QTimer::singleShot(0, [&] { chosen = choose({entry}); });
        ui_->click("cacheButton");
        QTRY_VERIFY(chosen);
    };
    choose_entry(u"Set quota…"_s);
    auto& dialog = *ui_->view.findChild<QDialog*>();
    auto& field = ui_->find<QLineEdit>("quotaEdit");
    field.setText(u"lots"_s);
    dialog.accept();
    QVERIFY(dialog.isVisible());
    field.setText(u" 200 mb"_s);
    dialog.accept();
    TRY_CONTAINS(ui_->view.status_text(), u"of 200 MB");

    bool cleared = false;
    const QObject listener;
    connect(&ui_->view, &events::EventsView::transaction_shown, &listener,
            [&](const log::IndexedTransaction* transaction) { cleared |= !transaction; });
    log::CaptureCache(ui_->cache / "captures").erase_all();
    QTRY_VERIFY(cleared);

    choose_entry(u"Erase the captures of all servers"_s);
    QTRY_VERIFY(ui_->find<QPushButton>("serverPicker").isVisible());
    QVERIFY(ui_->cache_files().empty());
    TRY_CONTAINS(ui_->find<QPushButton>("cacheUsageButton").text(), u"0 B of 200 MB");
}

void EventsTest::asks_the_server_for_a_table_once() {
    run("INSERT INTO orders (id) VALUES (1)");
    stream(1);
    TRY_CONTAINS(ui_->current_path(), u"id = 1");
    const auto selects = [&] {
        return connection_->query("SHOW GLOBAL STATUS LIKE 'Com_select'").rows.at(0).at(1);
    };
    const auto before = selects();
    run("INSERT INTO orders (id) VALUES (2)");
    TRY_CONTAINS(ui_->current_path(), u"id = 2");
    QCOMPARE(selects(), before);

    run("ALTER TABLE orders CHANGE id number INT; INSERT INTO orders (number) VALUES (3)");
    TRY_CONTAINS(ui_->current_path(), u"number = 3");
    click(ui_->list(), 0);
    TRY_CONTAINS(ui_->current_path(), u"id = 1");
}

void EventsTest::goes_to_transactions_that_are_not_cached() {
    run("INSERT INTO orders (id) VALUES (1)");
    const QString purged = last_gtid();
    run("FLUSH BINARY LOGS; INSERT INTO orders (id) VALUES (2)");
    const QString old = last_gtid();
    const std::string kept = server_.binlog_files().back().filename();
    // MariaDB keeps a file until its transactions are durable in the engine.
    QTRY_VERIFY((run("FLUSH LOCAL ENGINE LOGS; PURGE BINARY LOGS TO '" + kept + "'"),
                 server_.binlog_files().size() == 1));
    run("INSERT INTO orders (id) VALUES (3); FLUSH BINARY LOGS; INSERT INTO orders (id) VALUES (4)");

    ui_->view.open_transaction(server_.definition(), old.toStdString());
    TRY_CONTAINS(ui_->current_path(), u"id = 2");
    QTRY_COMPARE(ui_->listed(), 3);
    TRY_CONTAINS(ui_->view.status_text(), u"Not streaming");

    ui_->go_to(purged);
    TRY_CONTAINS(ui_->text_in("answerNotice"), u"has purged");
    ui_->go_to(u"yesterday-ish"_s);
    TRY_CONTAINS(ui_->text_in("answerNotice"), u"yesterday-ish");
    QCOMPARE(ui_->listed(), 3);

    ui_->go_to(theme::qt(server_.binlog_files().back().filename().native()) + u":4");
    TRY_CONTAINS(ui_->current_path(), u"id = 4");
    ui_->go_to(theme::qt(kept) + u":99999999");
    TRY_CONTAINS(ui_->text_in("answerNotice"), u":99999999");
    ui_->go_to(u"1h"_s);
    TRY_CONTAINS(ui_->current_path(), u"id = 2");
}

void EventsTest::names_what_keeps_a_stream_from_starting() {
    const auto open_as = [&](const demo::Account& account) {
        ui_->view.open_server({"db1", server_.address(), server_.login(account)});
    };
    open_as({"monitor", "wrong"});
    TRY_CONTAINS(ui_->text_in("emptyList"), u"password");
    open_as(server_.create_account("watcher", "REPLICATION CLIENT"));
    TRY_CONTAINS(ui_->text_in("emptyList"), u"GRANT REPLICATION SLAVE");
    run("GRANT REPLICATION SLAVE ON *.* TO watcher@'%'");
    ui_->click("retryButton");
    QTRY_COMPARE(ui_->listed(), 1);

    run("INSERT INTO orders (id) VALUES (1)");
    TRY_CONTAINS(ui_->current_path(), u"@1 = 1");
    TRY_CONTAINS(ui_->text_in("namesNote"), u"SELECT");

    ui_->view.open_server(sandbox_.start({.flavour = server_.flavour(), .log_bin = false}).definition());
    TRY_CONTAINS(ui_->text_in("emptyList"), u"log_bin");
}

} // namespace relaylens::test
