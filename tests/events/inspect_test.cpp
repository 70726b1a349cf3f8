#include "app/demo/replication.h"
#include "models/platform/io/files.h"
#include "tests/events/events_test.h"
#include "ui/events/text_view.h"

#include <QAbstractItemModelTester>
#include <QPlainTextEdit>
#include <QSpinBox>

#include <fmt/format.h>

#include <fstream>

namespace relaylens::test {
namespace {

using namespace Qt::StringLiterals;

/// Selects the numbers from 1 to 10^digits as `n`.
std::string numbers(int digits) {
    std::string sum = "1", tables;
    for (int i = 0, weight = 1; i < digits; ++i, weight *= 10) {
        sum += fmt::format(" + d{}.d * {}", i, weight);
        tables +=
            fmt::format("{}(SELECT 0 d UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION "
                        "SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9) d{}",
                        i == 0 ? "" : ", ", i);
    }
    return fmt::format("(SELECT {} n FROM {}) numbers", sum, tables);
}

} // namespace

void EventsTest::shows_before_and_after() {
    run(R"(ALTER TABLE orders ADD meta JSON;
           INSERT INTO orders VALUES (7, NULL, 'same', '{"tries": 1, "tags": ["a"], "same": true}');
           UPDATE orders SET status = '', meta = '{"tries": 2, "tags": ["a", "b"], "same": true}')");
    stream(3);
    TRY_CONTAINS(ui_->current_path(), u"UPDATE shop.orders");
    QTRY_COMPARE(lines_of(ui_->values(), {0, 2, 3}).mid(0, 3),
                 (QStringList{u"id key | 7 | 7"_s, u"status | − NULL | + empty"_s, u"note | same | same"_s}));
    // MariaDB's JSON is text.
    if (!mariadb())
        QCOMPARE(lines_of(ui_->values(), {0, 2, 3}).mid(4),
                 (QStringList{uR"(   $.tags[1] |  | + "b")"_s, u"   $.tries | − 1 | + 2"_s}));

    run("SET binlog_row_image = MINIMAL; UPDATE orders SET status = 'paid'");
    QTRY_COMPARE(lines_of(ui_->values(), {0, 2, 3}).mid(0, 3),
                 (QStringList{u"id key | 7 | not logged"_s, u"status | − not logged | + paid"_s,
                              u"note | not logged | not logged"_s}));
}

void EventsTest::brings_a_change_into_sight() {
    std::string columns;
    for (int i = 0; i < 80; ++i)
        columns += "c" + std::to_string(i) + " INT, ";
    run("CREATE TABLE wide (" + columns +
        "text TEXT); INSERT INTO wide (text) VALUES (REPEAT('é', 10000));"
        "UPDATE wide SET text = CONCAT(text, 'end')");
    stream(3);
    QTableView& values = ui_->values();
    QTRY_COMPARE(lines_of(values, {2, 3}).value(80), u"− …éééé | + …ééééend"_s);
    QVERIFY(values.viewport()->rect().contains(values.visualRect(values.model()->index(80, 0)).center()));

    click(values, 80, 3);
    ui_->choose_from_menu(values, {u"Show whole value"_s});
    const auto& viewer = ui_->find<QPlainTextEdit>("valueText");
    const QString first_page = viewer.toPlainText();
    QTest::keyClick(&ui_->find<QWidget>("valuePage"), Qt::Key_Up);
    QCOMPARE(first_page + viewer.toPlainText(), u"é"_s.repeated(10000) + u"end");
}

void EventsTest::pages_a_value_without_an_empty_page() {
    for (const auto& [size, pages] : {std::pair{0, 1}, {16384, 1}, {16385, 2}, {32768, 2}}) {
        QWidget parent;
        events::show_value(&parent, {}, std::string(size, 'x'));
        QCOMPARE(parent.findChild<QSpinBox*>()->maximum(), pages);
    }
}

void EventsTest::keeps_the_selection_in_sight_when_the_list_shrinks() {
    for (int id = 0; id < 30; ++id)
        run(fmt::format("INSERT INTO orders (id) VALUES ({})", id));
    stream(30);
    QTableView& list = ui_->list();
    QTRY_VERIFY(ui_->tree().isVisible());
    click(list, 28);
    const int height = list.viewport()->height();
    list.resize(list.width(), list.height() - height / 2);
    QCOMPARE_LT(list.viewport()->height(), height);
    QVERIFY(list.viewport()->rect().contains(list.visualRect(list.currentIndex()).center()));
}

void EventsTest::shows_statements_and_ddl() {
    run("ALTER TABLE carts ADD n INT; SET binlog_format = STATEMENT; DELETE FROM carts LIMIT 5;"
        "SET binlog_format = MIXED; BEGIN; INSERT INTO carts (id) VALUES (1);"
        "INSERT INTO orders VALUES (1, 'open', UUID()); COMMIT");
    stream(3);
    QTRY_COMPARE(lines_of(ui_->list(), {Column::Tables, Column::Inserted, Column::Notes}),
                 (QStringList{u"shop.carts |  | DDL ALTER TABLE carts ADD n INT"_s,
                              u"shop.carts |  | ▲ unsafe: limit · statement DELETE FROM carts LIMIT 5"_s,
                              u"shop.carts, orders | +1 | statement INSERT INTO carts (id) VALUES (1)"_s}));
    QTRY_COMPARE(children_of(ui_->tree().model()->index(0, 0)).mid(mariadb() ? 1 : 2),
                 (QStringList{u"Query"_s, u"INSERT shop.orders"_s, u"Xid"_s}));
    click(ui_->list(), 1);
    QTRY_COMPARE(ui_->find<QPlainTextEdit>("statementText").toPlainText(), u"DELETE FROM carts LIMIT 5"_s);
}

void EventsTest::opens_a_huge_transaction_in_ranges() {
    run("INSERT INTO orders SELECT n, 'open', REPEAT('x', 100) FROM " + numbers(5) + " ORDER BY n");
    ui_->view.open_files({server_.rotate_binlog()});
    TRY_CONTAINS(ui_->current_path(), u"INSERT shop.orders > Events 1–1,000 > " + rows_event("Write"));
    QCOMPARE(lines_of(ui_->list(), {Column::Inserted, Column::Notes}), QStringList{u"+100,000 | ▲ large"_s});

    QTreeView& tree = ui_->tree();
    QModelIndex node = tree.currentIndex().parent().parent().parent();
    click(tree, node);
    QTRY_COMPARE(lines_of(ui_->values(), {0}).value(999), u"1000"_s);
    while (tree.model()->hasChildren(node)) {
        QTest::keyClick(&tree, Qt::Key_Right);
        QTRY_VERIFY(tree.model()->rowCount(node) > 0);
        node = tree.model()->index(tree.model()->rowCount(node) - 1, 0, node);
        click(tree, node);
    }
    QTRY_COMPARE(lines_of(ui_->values(), {2}).value(0), u"100000"_s);

    ui_->type_filter(u"row.@1 = 87654"_s);
    TRY_CONTAINS(ui_->current_path(), u"@1 = 87654,");
}

void EventsTest::opens_compressed_transactions() {
    if (server_.flavour() == demo::Flavour::Mysql57)
        QSKIP("MySQL 5.7 does not compress its binlog");
    run(mariadb() ? "SET GLOBAL log_bin_compress = ON" : "SET binlog_transaction_compression = ON");
    run("BEGIN; INSERT INTO carts VALUES (1, 1); INSERT INTO orders VALUES (2, 'open', REPEAT('x', 999)); "
        "COMMIT");
    if (mariadb())
        run("SET GLOBAL log_bin_compress = OFF");
    ui_->view.open_server(server_.definition());
    // This tester opens every node.
    const QAbstractItemModelTester tester(ui_->tree().model());
    TRY_CONTAINS(ui_->current_line(), u"compressed");
    ui_->type_filter(u"table:orders"_s);
    TRY_CONTAINS(ui_->current_path(), u"id = 2");
    QTRY_COMPARE(lines_of(ui_->values(), {0, 2}).value(1), u"status | open"_s);
}

void EventsTest::lists_files_as_the_server_does() {
    run("INSERT INTO orders (id) VALUES (1), (2); CREATE TABLE t (a INT); XA START 'x';"
        "DELETE FROM orders WHERE id = 1; XA END 'x'; XA PREPARE 'x'; XA ROLLBACK 'x'");
    const std::filesystem::path file = server_.rotate_binlog();
    const std::string name = file.filename();
    std::vector<std::string> starts;
    for (const auto& event : connection_->query("SHOW BINLOG EVENTS IN '" + name + "'").rows) {
        if (event[2] == "Gtid")
            starts.push_back(name + ':' + *event[1]);
    }
    ui_->view.open_files({file});
    QTRY_COMPARE(ui_->listed(), 4);
    const auto& model = static_cast<const items::TransactionListModel&>(*ui_->list().model());
    for (int row = 0; row < 4; ++row)
        QCOMPARE(log::place_text(model.transaction_at(row)->place()), starts.at(row));
    QCOMPARE(theme::qt(binlog::id_text(model.transaction_at(3)->id())), last_gtid());
    TRY_CONTAINS(lines_of(ui_->list()).at(2), u"XA prepared");
    TRY_CONTAINS(lines_of(ui_->list()).at(3), u"rolled back");

    TRY_CONTAINS(ui_->current_path(), u"@1 = 1");
    bool picked = false;
    QTimer::singleShot(0, [&] { picked = choose({u"Take column names from"_s, u"db1"_s}); });
    {
        // The values do not wait for a slow server.
        server_.freeze();
        const auto thaw = qScopeGuard([&] { server_.thaw(); });
        ui_->click("sourcePicker");
        QTRY_VERIFY(picked);
        TRY_CONTAINS(ui_->text_in("namesNote"), u"the server is still being asked");
        TRY_CONTAINS(ui_->current_path(), u"@1 = 1");
    }
    TRY_CONTAINS(ui_->current_path(), u"id = 1");
}

void EventsTest::handles_files_that_grow_shrink_and_vanish() {
    run("INSERT INTO orders (id) VALUES (1); INSERT INTO orders (id) VALUES (2)");
    const std::string log = read_file(server_.rotate_binlog());
    const std::filesystem::path copy = ui_->cache / "copy.000001";

    replace_file(copy, "id,status\n1,open\n");
    ui_->view.open_files({copy});
    TRY_CONTAINS(ui_->text_in("emptyList"), u"Cannot open copy.000001");

    const std::size_t cut = log.size() - 100;
    replace_file(copy, log.substr(0, cut));
    ui_->click("retryButton");
    TRY_CONTAINS(ui_->text_in("logProblems"), u"copy.000001");
    QCOMPARE(ui_->listed(), 1);
    ui_->activity.show();
    TRY_CONTAINS(ui_->text_in("activityProblem"), u"copy.000001");
    std::ofstream(copy, std::ios::app) << log.substr(cut);
    QTRY_COMPARE(ui_->text_in("activityProblem"), QString());
    ui_->activity.hide();
    QTRY_COMPARE(ui_->listed(), 2);
    QTRY_COMPARE(ui_->text_in("logProblems"), QString());

    std::filesystem::resize_file(copy, 200);
    TRY_CONTAINS(ui_->text_in("logProblems"), u"has become shorter");
    click(ui_->list(), 1);
    QTRY_VERIFY(!ui_->values().isVisible());

    std::string damaged = log;
    constexpr std::size_t from_last_xid_to_end = 50;
    damaged[log.size() - from_last_xid_to_end] ^= 1;
    replace_file(copy, damaged);
    ui_->view.open_files({copy});
    TRY_CONTAINS(ui_->text_in("logProblems"), u"checksum");
    QCOMPARE(ui_->listed(), 1);

    replace_file(copy, log);
    ui_->view.open_files({copy});
    QTRY_COMPARE(ui_->listed(), 2);
    replace_file(copy, log);
    TRY_CONTAINS(ui_->text_in("logProblems"), u"has been replaced");
    ui_->view.open_files({copy});
    QTRY_COMPARE(ui_->listed(), 2);
    std::filesystem::remove(copy);
    TRY_CONTAINS(ui_->text_in("logProblems"), u"is gone");
}

void EventsTest::follows_the_relay_logs_of_a_server_without_gtids() {
    demo::Sandbox sandbox;
    const demo::ServerSpec plain{.flavour = server_.flavour(), .gtids = false};
    const std::vector<demo::Server*> servers = sandbox.start_all({plain, plain});
    demo::replicate(*servers[1], *servers[0], {.by_position = true});
    servers[1]->query("SET GLOBAL relay_log_purge = OFF");
    servers[0]->query("CREATE DATABASE d; CREATE TABLE d.t (a INT); INSERT INTO d.t VALUES (1)");
    ui_->view.open_files({servers[1]->data_folder() / "relay.index"});
    QTRY_COMPARE(ui_->listed(), 3);

    servers[0]->query("FLUSH BINARY LOGS; INSERT INTO d.t VALUES (2)");
    ui_->click("followButton");
    TRY_CONTAINS(ui_->current_path(), u"@1 = 2");
    QCOMPARE(ui_->listed(), 4);
    ui_->type_filter(u"row.@1 = 1"_s);
    TRY_CONTAINS(ui_->current_path(), u"@1 = 1");
    QTRY_COMPARE(ui_->text_in("logProblems"), QString());
}

} // namespace relaylens::test
