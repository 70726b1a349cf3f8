#include "tests/events/events_test.h"

#include "models/items/job_runner.h"
#include "tests/support/flavours.h"
#include "ui/theme/theme.h"

#include <QApplication>

#include <csignal>

namespace relaylens::test {

using namespace Qt::StringLiterals;

EventsTest::EventsTest(demo::Flavour flavour) : server_(sandbox_.start({.flavour = flavour})) {}

void EventsTest::init() {
    // The client library ignores this signal, and QtTest has since taken it for a crash.
    std::signal(SIGPIPE, SIG_IGN);
    connection_ = server_.connect();
    run("DROP DATABASE IF EXISTS shop; CREATE DATABASE shop CHARACTER SET utf8mb4; USE shop;"
        "CREATE TABLE orders (id INT PRIMARY KEY, status VARCHAR(20), note TEXT);"
        "CREATE TABLE carts (id INT PRIMARY KEY, total INT); FLUSH BINARY LOGS");
    ui_ = std::make_unique<EventsDriver>();
    ui_->view.set_servers({server_.definition()});
}

void EventsTest::cleanup() {
    ui_.reset();
    items::wait_for_jobs();
}

QString EventsTest::last_gtid() const {
    return mariadb()
               ? ask("SELECT @@last_gtid")
               : ask("SELECT CONCAT(@@server_uuid, ':', SUBSTRING_INDEX(@@global.gtid_executed, '-', -1))");
}

void EventsTest::stream(int transactions) const {
    ui_->view.open_server(server_.definition());
    QTRY_COMPARE(ui_->listed(), transactions);
    if (transactions > 0)
        QTRY_COMPARE(ui_->list().currentIndex().row(), transactions - 1);
}

QString EventsTest::rows_event(const char* name) const {
    return QString::fromLatin1(name) + (mariadb() ? u"_rows_v1"_s : u"_rows"_s);
}

} // namespace relaylens::test

int main(int argc, char** argv) {
    using namespace relaylens;
    // Far from UTC, so that a time read in the wrong zone shows.
    qputenv("TZ", "Asia/Tokyo");
    const QApplication application(argc, argv);
    theme::apply();
    QTest::defaultTryTimeout = std::chrono::seconds(20);
    int failures = 0;
    for (const demo::Flavour flavour : test::flavours_under_test()) {
        qInfo("On %s", test::test_name_of(flavour).c_str());
        test::EventsTest tests(flavour);
        failures += QTest::qExec(&tests, argc, argv);
    }
    return failures;
}
