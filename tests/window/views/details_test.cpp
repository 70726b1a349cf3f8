#include "models/mysql/server_error.h"
#include "tests/window/driving/driving.h"
#include "tests/window/views/fleet.h"
#include "tests/window/views/suites.h"
#include "ui/overview/details_panel.h"

#include <QClipboard>
#include <QTableView>

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;
using namespace replication;

using DetailsPanel = Shown<overview::DetailsPanel>;

class DetailsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void lag_is_split_into_its_parts() {
        Fleet fleet;
        const DetailsPanel panel({420, 500}, fleet.view_state);
        const auto& source = fleet.add("source");
        const auto& relay = fleet.add("relay", {&source});
        auto& replica = fleet.add("replica", {&relay});
        auto& channel = replica.server.channels[0];
        channel.lag = {19900ms, 19800ms, 20000ms};
        channel.hop_lag = {12s, 12s, 12s};
        channel.receive_lag = {2s, 2s, 2s};
        channel.transactions_behind = 9000;
        channel.not_received = 1;
        channel.not_applied = 8214;
        channel.path_delay = 5s;
        channel.catches_up_in = Duration::max();
        channel.health = Health::Lagging;
        replica.status.transport = "TLS 1.3, certificate verified";
        fleet.add_finding(replica, "replica-lagging", Severity::Warning);
        fleet.poll();

        const QString rows = rows_of(find<QTableView>(panel));
        QCOMPARE(
            rows.section(u'\n', 0, 7),
            u"Lag | 19.9 s ± 100 ms\nBehind its source | 12.0 s\nBehind the origin | 9,000 transactions\n"
            "Not received | 1 transaction · 2.0 s\nNot applied | 8,214 transactions · 12.0 s\n"
            "Configured delay | 5.0 s, of which 0 s here\nCatches up | not at this "
            "rate\nSeconds_Behind_Source | 0");
        QVERIFY(rows.contains(u"Connection | TLS 1.3, certificate verified"));
    }

    void unknown_and_stale_lag_are_never_a_figure() {
        Fleet fleet;
        const DetailsPanel panel({420, 500}, fleet.view_state);
        auto& replica = fleet.add("replica", {&fleet.add("source")});
        const auto& table = find<QTableView>(panel);
        const auto headline = [&] {
            return headline_of(fleet.view_state, *fleet.view_state.selected()).text;
        };

        replica.server.channels[0].lag = {.at_least = 0s, .why_unknown = "its source does not answer"};
        fleet.poll();
        QVERIFY(rows_of(table).startsWith(u"Lag | unknown\nWhy | its source does not answer"));
        QCOMPARE(headline(), u"lag unknown");

        fleet.link(replica, fleet.members.front());
        fleet.poll();
        QCOMPARE(headline(), u"lag unknown");
        replica.server.channels.pop_back();

        replica.server.channels[0].lag.at_least = 12s;
        fleet.poll();
        QCOMPARE(headline(), u"≥ 12.0 s");

        replica.lag_by(0s);
        replica.server.contact = Contact::Unreachable;
        replica.server.problem = "No answer within 5 s";
        fleet.poll();
        QVERIFY(rows_of(table).startsWith(u"As last seen at"));
        QVERIFY(!rows_of(table).contains(u"Lag"));
        QVERIFY(headline().startsWith(u"silent for"));
        QVERIFY(text_in(panel).contains(u"No answer within 5 s"));
    }

    void a_refusal_offers_its_own_remedy() {
        Fleet fleet;
        const DetailsPanel panel({420, 500}, fleet.view_state);
        auto& server = fleet.add("db").server;
        server.contact = Contact::LoginRefused;
        for (const auto& [code, remedy] : {std::pair{mysql::own_error::password_needed, u"Enter password…"},
                                           {mysql::own_error::certificate_changed, u"Review certificate…"},
                                           {mysql::own_error::ssh_refused, u"Edit…"}}) {
            server.error_code = code;
            fleet.poll();
            QVERIFY(text_in(panel).contains(QStringView(remedy)));
        }
    }

    void gtids_are_shown_by_name_and_copied_whole() {
        Fleet fleet;
        DetailsPanel panel({420, 500}, fleet.view_state);
        auto& server = fleet.add("db");
        server.execute(server.uuid() + ":1:3:5:7:9:11:13");
        fleet.poll();
        auto& table = find<QTableView>(panel);
        QVERIFY(QTest::qWaitForWindowActive(&panel));
        click_row(table, row_with(table, "gtid_executed | db:1:3:5:7:9:11:…"));
        QTest::keySequence(&table, QKeySequence::Copy);
        QCOMPARE(QGuiApplication::clipboard()->text().toStdString(), server.uuid() + ":1:3:5:7:9:11:13");
    }
};

std::unique_ptr<QObject> details_suite() {
    return std::make_unique<DetailsTest>();
}

} // namespace relaylens::test

#include "details_test.moc"
