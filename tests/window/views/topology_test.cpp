#include "tests/window/driving/driving.h"
#include "tests/window/views/fleet.h"
#include "tests/window/views/suites.h"
#include "ui/topology/graph_view.h"
#include "ui/topology/server_table.h"
#include "ui/topology/topology_panel.h"

#include <QAbstractItemModelTester>
#include <QHeaderView>
#include <QLineEdit>
#include <QSignalSpy>

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;
using namespace replication;

using topology::GraphView;
using TopologyPanel = Shown<topology::TopologyPanel>;

constexpr QSize panel_size(980, 400);

class TopologyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void two_hundred_servers_fill_the_panel_data() {
        QTest::addColumn<int>("per_source");
        for (const int per_source : {2, 4, 20, 200})
            QTest::addRow("%d", per_source) << per_source;
    }

    void two_hundred_servers_fill_the_panel() {
        QFETCH(int, per_source);
        Fleet fleet;
        const TopologyPanel panel(panel_size, fleet.view_state);
        for (int number = 0; number < 200; ++number) {
            auto& member = fleet.add("db" + std::to_string(number));
            if (number % per_source != 0)
                fleet.link(member, fleet.members[number - number % per_source]);
        }
        fleet.poll();
        const auto& graph = find<GraphView>(panel);
        for (const auto* server : fleet.view_state.servers()) {
            QVERIFY(QRectF(graph.rect()).contains(graph.card_of(*server)));
            QCOMPARE_GT(graph.card_of(*server).height(), 8);
        }
    }

    void states_do_not_move_cards() {
        Fleet fleet;
        const TopologyPanel panel(panel_size, fleet.view_state);
        const auto& source = fleet.add("a");
        fleet.add("b", {&source});
        auto& replica = fleet.add("c", {&source});
        fleet.poll();
        const auto& graph = find<GraphView>(panel);
        const QRectF before = graph.card_of(replica.server);
        replica.lag_by(30s);
        replica.server.contact = Contact::Unreachable;
        std::ranges::reverse(fleet.members);
        fleet.poll();
        QCOMPARE(graph.card_of(*fleet.view_state.servers().back()), before);
    }

    void mouse_and_keys_select_zoom_and_pan() {
        Fleet fleet;
        const TopologyPanel panel(panel_size, fleet.view_state);
        const auto& source = fleet.add("a");
        const auto& replica = fleet.add("b", {&source});
        fleet.poll();
        auto& graph = find<GraphView>(panel);
        const QRectF fitted = graph.card_of(source.server);

        QTest::mouseClick(&graph, Qt::LeftButton, {}, fitted.center().toPoint());
        QCOMPARE(fleet.view_state.selected()->name, "a");
        QTest::keyClick(&graph, Qt::Key_Right);
        QCOMPARE(fleet.view_state.selected()->key, replica.server.key);

        QTest::keyClick(&graph, Qt::Key_Plus);
        const QRectF zoomed = graph.card_of(source.server);
        QCOMPARE_GT(zoomed.width(), fitted.width());
        QTest::mousePress(&graph, Qt::LeftButton, {}, {5, 5});
        QTest::mouseMove(&graph, {45, 25});
        QTest::mouseRelease(&graph, Qt::LeftButton, {}, {45, 25});
        fleet.poll();
        QCOMPARE(graph.card_of(source.server), zoomed.translated(40, 20));
        click_button(panel, "Fit");
        QCOMPARE(graph.card_of(source.server), fitted);
    }

    void a_seen_server_connects_with_one_click_and_a_reader_never() {
        Fleet fleet;
        const TopologyPanel panel(panel_size, fleet.view_state);
        const auto& source = fleet.add("a");
        const auto& seen = fleet.add_seen("b", source);
        const auto& reader = fleet.add_seen("cdc", source, Contact::Reader);
        fleet.poll();
        QVERIFY(text_in(panel).contains(u"2 servers · 1 not connected · 1 binlog reader"));

        const QSignalSpy requests(&fleet.view_state, &state::ViewState::action_requested);
        auto& graph = find<GraphView>(panel);
        for (const auto* member : {&seen, &reader})
            QTest::mouseClick(&graph, Qt::LeftButton, {},
                              graph.card_of(member->server).bottomLeft().toPoint() + QPoint(30, -18));
        QCOMPARE(requests.size(), 1);
        QCOMPARE(requests[0][0].value<state::ServerAction>(), state::ServerAction::Connect);
        QCOMPARE(requests[0][1].value<ServerKey>(), seen.server.key);
    }

    void the_table_sorts_and_searches_and_keeps_its_selection() {
        Fleet fleet;
        const TopologyPanel panel(panel_size, fleet.view_state);
        const auto& source = fleet.add("db1");
        auto& tenth = fleet.add("db10", {&source});
        auto& second = fleet.add("db2", {&source});
        tenth.lag_by(100s);
        second.lag_by(9s);
        fleet.poll();
        click_button(panel, "Table");
        auto& table = find<topology::ServerTable>(panel);
        const QAbstractItemModelTester tester(table.model());
        const auto names = [&] {
            QStringList listed;
            for (const auto& line : rows_of(table).split(u'\n'))
                listed.append(line.section(u' ', 0, 0));
            return listed.join(u' ');
        };
        QCOMPARE(names(), u"db1 db2 db10");

        auto* header = table.horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionPosition(topology::ServerModel::Lag) + 20, 8});
        QCOMPARE(names(), u"db10 db2 db1");
        click_row(table, row_with(table, "db2"));
        second.lag_by(200s);
        fleet.poll();
        QCOMPARE(names(), u"db2 db10 db1");
        QCOMPARE(table.currentIndex().row(), 0);
        QCOMPARE(fleet.view_state.selected()->name, "db2");

        type_into(find<QLineEdit>(panel), u" LAGGING  db10"_s);
        QCOMPARE(names(), u"db10");
        QCOMPARE(fleet.view_state.selected()->name, "db2");
        fleet.members.pop_back();
        fleet.members.pop_back();
        fleet.poll();
        QCOMPARE(names(), u"");
    }
};

std::unique_ptr<QObject> topology_suite() {
    return std::make_unique<TopologyTest>();
}

} // namespace relaylens::test

#include "topology_test.moc"
