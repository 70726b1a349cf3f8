#include "tests/support/words/worded.h"
#include "tests/window/driving/driving.h"
#include "tests/window/views/fleet.h"
#include "tests/window/views/suites.h"
#include "ui/readiness/readiness_view.h"

#include <QClipboard>
#include <QLineEdit>
#include <QPushButton>
#include <QSignalSpy>
#include <QTableView>

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace replication;

class ReadinessTest : public QObject {
    Q_OBJECT

    struct View : Shown<readiness::ReadinessView> {
        explicit View(Fleet& fleet)
            : Shown(QSize(1280, 620), fleet.view_state,
                    [](ServerKey) { return std::optional<monitor::ServerDefinition>(); }) {}

        /// Its caption ends in a tally.
        void open(const QString& section) const {
            for (auto* button : findChildren<QPushButton*>()) {
                if (button->isCheckable() && button->text().startsWith(section))
                    click_button(*this, button->text());
            }
        }
        /// Without the invisible breaks.
        QString text() const { return text_in(*this).remove(QChar(0x200B)); }
    };

    static void change_settings(Fleet::Member& member, const std::function<void(ServerSettings&)>& change) {
        auto settings = *member.status.settings;
        change(settings);
        member.status.settings = std::make_shared<ServerSettings>(std::move(settings));
    }

private Q_SLOTS:
    void advice_is_explained_copied_and_muted() {
        Fleet fleet;
        const View view(fleet);
        QVERIFY(view.text().contains(u"No servers"));
        auto& server = fleet.add("<b>db1</b>");
        server.server.contact = Contact::Connecting;
        fleet.poll();
        QVERIFY(view.text().contains(u"Reading the servers"));
        server.server.contact = Contact::Connected;
        fleet.poll();
        EVENTUALLY(view.text().contains(u"No advice"));

        change_settings(server, [](auto& settings) {
            settings.variables = {{"binlog_row_image", "MINIMAL"}, {"binlog_checksum", "NONE"}};
        });
        fleet.poll();
        auto& table = find<QTableView>(view, u"Advice");
        QCOMPARE(rows_of(table), u"● advice | binlog-row-image | <b>db1</b> | MINIMAL | FULL\n"
                                 "● advice | binlog-checksum | <b>db1</b> | NONE | CRC32"_s);
        click_row(table, row_with(table, u"binlog-checksum"));
        change_settings(server, [](auto& settings) { settings.binlog_format = "MIXED"; });
        fleet.poll();
        EVENTUALLY(view.text().contains(u"Advice  3"));
        QVERIFY(view.text().contains(u"a damaged event is applied"));
        click_button(view, u"Copy SQL");
        QCOMPARE(QGuiApplication::clipboard()->text(), u"SET PERSIST binlog_checksum = CRC32;"_s);
        click_button(view, u"Copy lines");
        QCOMPARE(QGuiApplication::clipboard()->text(), u"[mysqld]\nbinlog_checksum = CRC32"_s);

        std::string muted;
        connect(&fleet.view_state, &state::ViewState::mute_requested, this,
                [&](ServerKey, const std::string& code, bool) { muted = code; });
        click_button(view, u"Mute");
        QCOMPARE(muted, "binlog-checksum");
        auto snapshot = *fleet.snapshot();
        snapshot.advice.push_back({.code = replication::code_named(muted),
                                   .server = server.server.key,
                                   .details = test::worded(""),
                                   .muted = true});
        fleet.view_state.show(std::make_shared<Snapshot>(snapshot));
        EVENTUALLY(view.text().contains(u"Advice  2") && view.text().contains(u"Unmute"));

        view.open(u"Binlog formats"_s);
        QVERIFY(view.text().contains(u"binlog_format = MIXED\nUsed by <b>db1</b>."));
        view.open(u"CDC"_s);
        QVERIFY(rows_of(find<QTableView>(view, u"CDC")).startsWith(u"✕ fail"));
        type_into(find<QLineEdit>(view, u"CDC account"), u"'open"_s);
        click_button(view, u"Check grants");
        QVERIFY(view.text().contains(u"is no account"));
    }

    void two_hundred_servers_are_led_to_gtids_compared_and_searched() {
        Fleet fleet;
        const auto& source = fleet.add("db1");
        for (int number = 2; number <= 200; ++number)
            fleet.add("db" + std::to_string(number), {&source});
        for (auto& member : fleet.members) {
            for (const auto& channel : member.server.channels)
                member.status.channels.push_back(channel.status);
            change_settings(member, [&](auto& settings) {
                settings.gtid_mode = "OFF";
                settings.variables = {{"enforce_gtid_consistency", "WARN"},
                                      {"sync_binlog", member.server.name == "db77" ? "0" : "1"}};
            });
        }
        fleet.poll();
        const View view(fleet);
        EVENTUALLY(view.text().contains(u"Online route"));
        view.open(u"Online route"_s);
        QVERIFY(
            rows_of(find<QTableView>(view, u"Online route"))
                .contains(u"● next | 2. Set enforce_gtid_consistency to ON | db1, db2, db3 and 197 more"));
        click_button(view, u"Copy SQL");
        QCOMPARE(QGuiApplication::clipboard()->text(), u"SET PERSIST enforce_gtid_consistency = ON;"_s);
        view.open(u"Offline route"_s);
        const QString offline = rows_of(find<QTableView>(view, u"Offline route"));
        QVERIFY2(offline.contains(u"| Check again") && !offline.contains(u"--"), qPrintable(offline));

        view.open(u"Failover"_s);
        const auto& failover = find<QTableView>(view, u"Failover");
        type_into(find<QLineEdit>(view, u"Search"), u"DB177 siblings"_s);
        QCOMPARE(rows_of(failover), u"✕ fail | failover-siblings | db177 | 0 of 198 could follow | all"_s);

        view.open(u"Settings"_s);
        const auto& settings = *find<QTableView>(view, u"Settings by server").model();
        QCOMPARE(settings.rowCount(), 2);
        QCOMPARE(settings.headerData(1, Qt::Vertical), u"sync_binlog"_s);
        QCOMPARE(settings.index(1, 76).data(), u"≠ 0"_s);
    }

    void the_past_has_settings_but_no_sql() {
        Fleet fleet;
        fleet.add("db2", {&fleet.add("db1")});
        fleet.poll();
        const View view(fleet);
        fleet.view_state.show_past(*fleet.snapshot(), {.time = wall_now()});
        QVERIFY(view.text().contains(u"Checklists are about the present"));
        QVERIFY(!view.text().contains(u"Copy SQL"));
        const QSignalSpy requests(&view, &readiness::ReadinessView::present_requested);
        click_button(view, u"Show the present");
        QCOMPARE(requests.size(), 1);
        view.open(u"Settings"_s);
        EVENTUALLY(view.text().contains(u"As recorded"));
    }
};

std::unique_ptr<QObject> readiness_suite() {
    return std::make_unique<ReadinessTest>();
}

} // namespace relaylens::test

#include "readiness_test.moc"
