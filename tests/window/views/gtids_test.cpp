#include "tests/window/driving/driving.h"
#include "tests/window/views/fleet.h"
#include "tests/window/views/suites.h"
#include "ui/gtids/gtids_view.h"
#include "ui/gtids/interval_bar.h"

#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTableView>
#include <fmt/format.h>

#include <random>

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;
using namespace replication;

using GtidsView = Shown<gtids::GtidsView>;

constexpr QSize view_size(1280, 640);

class GtidsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void parts_are_told_apart_and_errant_origins_come_first() {
        Fleet fleet;
        auto& source = fleet.add("source");
        auto& replica = fleet.add("replica", {&source});
        fleet.add("elsewhere").execute(source.uuid() + ":other:1");
        source.execute(source.uuid() + ":1-100:batch:1-3");
        source.status.purged = gtid::GtidSet::parse(source.uuid() + ":1-10");
        replica.execute(source.uuid() + ":1-80:batch:1-3," + replica.uuid() + ":1");
        replica.server.channels[0].status.retrieved = gtid::GtidSet::parse(source.uuid() + ":50-95");
        replica.server.errant = gtid::GtidSet::parse(replica.uuid() + ":1");
        fleet.poll();

        const GtidsView view(view_size, fleet.view_state);
        const auto& table = find<QTableView>(view);
        EVENTUALLY(table.model()->rowCount() > 0);
        QCOMPARE(rows_of(table).toStdString(),
                 fmt::format("From replica | {1}\nsource | none\nreplica | 1 | 1 errant | Show its rows\n"
                             "From source | {0}\nsource | 1-100 | 10 purged\n"
                             "replica | 1-80 | 5 missing · 15 not applied\n"
                             "From source:batch | {0}:batch\nsource | 1-3\nreplica | 1-3",
                             source.uuid(), replica.uuid()));
        EVENTUALLY(text_in(view).contains(u"each has transactions that the other lacks"));
        QCOMPARE(find<QPlainTextEdit>(view, "Right only").toPlainText().toStdString(),
                 source.uuid() + ":81-100");
        click_button(view, "Copy");
        QCOMPARE(QGuiApplication::clipboard()->text().toStdString(), replica.uuid() + ":1");
    }

    void a_pasted_set_is_compared_and_a_mistake_is_named() {
        Fleet fleet;
        auto& server = fleet.add("db");
        server.execute(server.uuid() + ":1-100");
        fleet.poll();
        const GtidsView view(view_size, fleet.view_state);
        auto& pasted = find<QPlainTextEdit>(view, "Right pasted set");
        EVENTUALLY(text_in(view).contains(u"paste a set on each side"));
        type_into(pasted, QString::fromStdString(server.uuid() + ":1-97"));
        EVENTUALLY(text_in(view).contains(u"alone has 3 transactions"));
        QVERIFY(text_in(view).contains(u"db has all that the pasted set has, and more"));
        type_into(pasted, u"nonsense"_s);
        EVENTUALLY(text_in(view).contains(u"nonsense"));
        QVERIFY(!text_in(view).contains(u"alone has"));
    }

    void sets_are_read_as_people_copy_them() {
        const std::string a = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
        const std::string b = "4e11fa47-71ca-11e1-9e33-c80aa9429562";
        const std::string clean = a + ":1-5:my_tag:7," + b + ":2";
        const std::vector spellings{clean,
                                    "  '" + clean + "';\r\n",
                                    "| " + clean + " |",
                                    "   Executed_Gtid_Set: " + clean,
                                    "| gtid_executed | " + clean + " |",
                                    "SET @@GLOBAL.GTID_PURGED='" + clean + "';",
                                    "SET @@GLOBAL.GTID_PURGED=/*!80000 '+'*/ '" + clean + "';",
                                    a + ":1-5:my_tag:7,\r\n" + b + ":2",
                                    a + ":1-5:my_tag:7,\\n" + b + ":2"};
        for (const auto& text : spellings)
            QCOMPARE(gtids::parse_pasted(text).text(), clean);
        QCOMPARE(gtids::text_of(gtids::parse_pasted("Gtid_IO_Pos: 0-1-9,2-1-4") -
                                gtids::parse_pasted("0-1-6,2-1-4")),
                 "domain 0: 7-9");
    }

    void a_bar_marks_exactly_the_columns_that_its_intervals_touch() {
        for (unsigned seed = 0; seed < 200; ++seed) {
            std::mt19937 random(seed);
            constexpr int width = 64;
            const std::int64_t per_column = 1 << (seed % 8);
            gtid::GtidSet set;
            std::set<int> expected;
            for (auto count = random() % 40; count > 0; --count) {
                const auto first = static_cast<std::int64_t>(1 + random() % (width * per_column));
                const auto last =
                    std::min(first + static_cast<std::int64_t>(random() % 9), width * per_column);
                set.add({}, {first, last});
                for (auto number = first; number <= last; ++number)
                    expected.insert(static_cast<int>((number - 1) / per_column));
            }
            std::set<int> marked;
            for (const auto& [first, last] :
                 gtids::columns_of(set.intervals_of({}), width * per_column, width))
                marked.insert_range(std::views::iota(first, last + 1));
            QCOMPARE(marked, expected);
        }
    }

    void a_thousand_origins_and_a_hundred_thousand_intervals_can_be_searched() {
        Fleet fleet;
        auto& source = fleet.add("source");
        auto& replica = fleet.add("replica", {&source});
        for (int number = 0; number < 1000; ++number)
            replica.status.executed.add({{*gtid::Uuid::parse(fmt::format("f{:031x}", number))}, 1});
        source.status.executed = replica.status.executed;
        source.status.executed.add({*source.server.uuid}, {1, 200'000});
        for (int number = 1; number < 200'000; number += 2)
            replica.status.executed.add({{*source.server.uuid}, number});
        fleet.poll();

        const GtidsView view(view_size, fleet.view_state);
        const auto& table = find<QTableView>(view);
        EVENTUALLY(table.model()->rowCount() == 3003);
        EVENTUALLY(text_in(view).contains(u"alone has 100,000 transactions"));
        type_into(find<QLineEdit>(view), u"SOURCE"_s);
        QVERIFY(rows_of(table).endsWith(u"source | 1-200000\nreplica | 1:3:5:7:9:11:… | 100,000 missing"));
    }
};

std::unique_ptr<QObject> gtids_suite() {
    return std::make_unique<GtidsTest>();
}

} // namespace relaylens::test

#include "gtids_test.moc"
