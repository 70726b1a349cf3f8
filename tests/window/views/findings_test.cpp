#include "models/platform/io/child_process.h"
#include "models/platform/io/temporary_folder.h"
#include "tests/support/words/worded.h"
#include "tests/window/driving/driving.h"
#include "tests/window/views/fleet.h"
#include "tests/window/views/suites.h"
#include "ui/findings/finding_item.h"
#include "ui/findings/findings_panel.h"
#include "ui/findings/notifier.h"

#include <QClipboard>
#include <QDBusConnection>
#include <QSignalSpy>

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;
using namespace replication;

using FindingsPanel = Shown<findings::FindingsPanel>;

/// The desktop's end of the session bus.
class NotificationService : public QObject {
    Q_OBJECT
    Q_CLASSINFO("D-Bus Interface", "org.freedesktop.Notifications")

public:
    QStringList received;

public Q_SLOTS:
    uint Notify(const QString&, uint, const QString&, const QString& title, const QString& body,
                const QStringList&, const QVariantMap&, int) {
        received.append(title + u": "_s + body);
        return static_cast<uint>(received.size());
    }
};

class FindingsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void shows_evidence_and_copies_the_repair() {
        Fleet fleet;
        const FindingsPanel panel({400, 400}, fleet.view_state);
        const auto& server = fleet.add("<b>db</b>");
        fleet.poll();
        QVERIFY(text_in(panel).contains(u"No problems found"));

        auto& finding = fleet.add_finding(server, "applier-stopped", Severity::Critical);
        const auto sql = "START REPLICA SQL_THREAD FOR CHANNEL '" + std::string(3000, 'c') + "';";
        finding.details = test::worded("<b>db</b> has applier-stopped", {{"Replica_SQL_Running is No"}}, sql);
        finding.since = parse_time("2020-02-03T04:05:06Z", {});
        fleet.view_state.set_zone(Zone::Utc);
        fleet.poll();
        for (const auto* text : {u"1 critical", u"<b>db</b> has applier-stopped",
                                 u"Replica_SQL_Running is No", u"since 2020-02-03 04:05:06 UTC"})
            EVENTUALLY(text_in(panel).contains(QStringView(text)));

        finding.details = test::worded("", {{"Replica_SQL_Running is No"}, {std::string(200, 'x')}}, sql);
        fleet.poll();
        QVERIFY(!text_in(panel).contains(u"Replica_SQL_Running"));
        click_button(panel, "Evidence");
        fleet.poll();
        QVERIFY(text_in(panel).contains(u"Replica_SQL_Running"));

        click_button(panel, "Repair SQL");
        fleet.add_finding(server, "gtid-gap", Severity::Warning);
        std::ranges::reverse(fleet.findings);
        fleet.poll();
        click_button(panel, "Copy SQL");
        QCOMPARE(QGuiApplication::clipboard()->text().toStdString(), sql);
        QCOMPARE(panel.width(), 400);
    }

    void silence_is_no_all_clear() {
        Fleet fleet;
        const FindingsPanel panel({400, 400}, fleet.view_state);
        fleet.add("db").server.contact = Contact::Connecting;
        fleet.poll();
        QVERIFY(text_in(panel).contains(u"No answer from 1 server"));
    }

    void hundreds_come_a_page_at_a_time() {
        Fleet fleet;
        const FindingsPanel panel({400, 400}, fleet.view_state);
        for (int number = 0; number < 300; ++number)
            fleet.add_finding(fleet.add(std::to_string(number)), "server-unreachable", Severity::Warning);
        fleet.poll();
        QCOMPARE(panel.findChildren<findings::FindingItem*>().size(), 20);
        click_button(panel, "280 more…");
        QCOMPARE(panel.findChildren<findings::FindingItem*>().size(), 40);
    }

    void links_to_a_server_that_has_logged_the_transaction() {
        Fleet fleet;
        auto& source = fleet.add("source");
        auto& relay = fleet.add("relay", {&source});
        auto& replica = fleet.add("replica", {&relay});
        const auto uuid = source.uuid();
        source.execute(uuid + ":1-9");
        relay.execute(uuid + ":1-8");
        relay.status.purged = gtid::GtidSet::parse(uuid + ":1-6");
        replica.execute(uuid + ":1-5," + replica.uuid() + ":1");
        relay.status.mariadb_state = gtid::MariadbPosition::parse("0-1-20");
        const auto link_for = [&](const std::string& gtids) {
            const auto link = trace::link_of(gtids, replica.server.key, *fleet.snapshot());
            return link ? fleet.snapshot()->find(link->server)->name + ' ' + link->place : "none";
        };
        QCOMPARE(link_for(replica.uuid() + ":1"), "replica " + replica.uuid() + ":1");
        QCOMPARE(link_for(uuid + ":7-8"), "relay " + uuid + ":7");
        QCOMPARE(link_for(uuid + ":6"), "source " + uuid + ":6");
        QCOMPARE(link_for("0-1-17"), "relay 0-1-17");
        for (const auto& gtids :
             {uuid + ":10", std::string("0-2-17"), std::string("ANONYMOUS"), std::string()})
            QCOMPARE(link_for(gtids), "none");
        source.server.contact = Contact::Unreachable;
        QCOMPARE(link_for(uuid + ":9"), "none");
    }

    void a_new_critical_finding_reaches_the_desktop_once_and_without_evidence() {
        const TemporaryFolder folder;
        const std::string address = "unix:path=" + (folder / "bus").native();
        const ChildProcess daemon(
            {.program = "dbus-daemon",
             .arguments = {"--session", "--nofork", "--print-address", "--address=" + address}});
        EVENTUALLY(!daemon.output().empty());
        qputenv("DBUS_SESSION_BUS_ADDRESS", address);
        NotificationService service;
        auto bus = QDBusConnection::connectToBus(QString::fromStdString(address), u"desktop"_s);
        QVERIFY(bus.registerObject(u"/org/freedesktop/Notifications"_s, &service,
                                   QDBusConnection::ExportAllSlots));
        QVERIFY(bus.registerService(u"org.freedesktop.Notifications"_s));

        Fleet fleet;
        const findings::Notifier notifier(fleet.view_state);
        const auto& server = fleet.add("<i>db");
        auto& lagging = fleet.add_finding(server, "replica-lagging", Severity::Warning);
        fleet.add_finding(server, "receiver-stopped", Severity::Critical).muted = true;
        fleet.poll();
        fleet.add_finding(server, "applier-error", Severity::Critical).details =
            test::worded("<i>db has applier-error", {{"Duplicate entry 'secret'"}});
        fleet.poll();
        fleet.poll();
        lagging.severity = Severity::Critical;
        fleet.poll();
        EVENTUALLY(service.received.size() >= 2);
        QCOMPARE(service.received,
                 QStringList({u"Critical replication finding: &lt;i&gt;db has applier-error"_s,
                              u"Critical replication finding: &lt;i&gt;db has replica-lagging"_s}));
    }
};

std::unique_ptr<QObject> findings_suite() {
    return std::make_unique<FindingsTest>();
}

} // namespace relaylens::test

#include "findings_test.moc"
