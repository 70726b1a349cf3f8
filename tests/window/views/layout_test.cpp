#include "tests/support/words/worded.h"
#include "tests/window/driving/driving.h"
#include "tests/window/views/fleet.h"
#include "tests/window/views/suites.h"
#include "ui/gtids/gtids_view.h"
#include "ui/overview/details_panel.h"
#include "ui/overview/overview_view.h"
#include "ui/theme/column_fit.h"
#include "ui/theme/tab_order.h"
#include "ui/theme/tables.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/topology/server_table.h"
#include "ui/trace/repairs_card.h"

#include <QApplication>
#include <QHeaderView>
#include <QLabel>
#include <QScrollBar>
#include <QTableWidget>

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace replication;

/// Names that differ only at their ends, and findings that quote a long table.
struct Crowd : Fleet {
    Crowd() {
        const auto& source = add("orders-production-eu-central-1a-primary");
        for (int number = 1; number <= 3; ++number)
            add_finding(add("orders-production-eu-central-1b-replica-" + std::to_string(number), {&source}),
                        "applier-error", Severity::Critical)
                .details =
                test::worded("orders-production-eu-central-1b-replica has applier-error in "
                             "customer_relationship_management.subscription_invoice_line_items_by_day");
        for (auto& member : members)
            member.execute(source.uuid() + ":1-100");
    }
};

class LayoutTest : public QObject {
    Q_OBJECT

    static bool is_whole(const QAbstractItemView& view, const QModelIndex& cell) {
        return view.visualRect(cell).width() >= view.sizeHintForIndex(cell).width();
    }

    static void expect_whole_paragraphs(const QWidget& root, int at_least) {
        int wrapped = 0;
        for (const auto* label : root.findChildren<QLabel*>()) {
            if (label->isVisible() && label->wordWrap() && ++wrapped)
                QCOMPARE_LE(
                    label->fontMetrics().boundingRect(label->rect(), Qt::TextWordWrap, label->text()).width(),
                    label->width());
        }
        QCOMPARE_GE(wrapped, at_least);
    }

private Q_SLOTS:
    void width_is_shared_by_weight_and_need() {
        using Widths = std::vector<int>;
        const std::vector<theme::ColumnWish> wishes{{100, 0}, {60, 1}, {500, 1}, {900, 2}};
        QCOMPARE(theme::share_width(wishes, 2000, 50), (Widths{100, 60, 500, 900}));
        QCOMPARE(theme::share_width(wishes, 760, 50), (Widths{100, 60, 200, 400}));
        QCOMPARE(theme::share_width(wishes, 0, 80), (Widths{100, 60, 80, 80}));
    }

    void an_empty_column_gives_its_room_away_until_the_user_drags_one() {
        QTableWidget table(1, 2);
        theme::style_table(table);
        theme::fit_columns(table, {.weights = {1}});
        table.setItem(0, 0, new QTableWidgetItem(QString(45, u'0')));
        table.setItem(0, 1, new QTableWidgetItem(QString(200, u'0')));
        table.resize(table.fontMetrics().horizontalAdvance(u'0') * 70, 200);
        table.show();
        const auto first = table.model()->index(0, 0);
        QVERIFY(!is_whole(table, first));
        table.item(0, 1)->setText({});
        EVENTUALLY(is_whole(table, first));
        QCOMPARE(table.horizontalScrollBar()->maximum(), 0);

        QWidget* header = table.horizontalHeader()->viewport();
        const QPoint edge(table.columnWidth(0) - 1, 8);
        QTest::mousePress(header, Qt::LeftButton, {}, edge);
        QTest::mouseMove(header, {99, 8});
        QTest::mouseRelease(header, Qt::LeftButton, {}, {99, 8});
        table.resize(table.size() * 2);
        QCOMPARE(table.columnWidth(0), 100);
        QTest::mouseDClick(header, Qt::LeftButton, {}, {99, 8});
        EVENTUALLY(is_whole(table, first));
    }

    void the_server_table_gives_up_its_last_columns_rather_than_scroll() {
        Crowd crowd;
        Shown<topology::ServerTable> table({1800, 300}, crowd.view_state);
        crowd.poll();
        for (const int width : {800, 620, 1800}) {
            table.resize(width, 300);
            EVENTUALLY(table.isColumnHidden(topology::ServerModel::Traits) == (width < 1800) &&
                       table.horizontalHeader()->length() == table.viewport()->width());
        }
    }

    void an_error_wraps_and_a_heading_spans_the_details() {
        Crowd crowd;
        const Shown<overview::DetailsPanel> panel({390, 600}, crowd.view_state);
        auto& replica = crowd.members[1];
        crowd.link(replica, crowd.members[2]);
        auto& status = replica.server.channels[0].status;
        status.name = "orders_production_eu_central";
        status.applier_error = {1062, "Duplicate entry 'SPRING-2' for key 'coupons.PRIMARY'"};
        crowd.poll();
        crowd.view_state.select(replica.server.key);
        const auto& table = find<QTableView>(panel);
        EVENTUALLY(table.rowHeight(row_with(table, "SPRING-2").row()) > 3 * table.fontMetrics().height());
        QCOMPARE(table.rowHeight(row_with(table, "Lag").row()), theme::row_height());
        QCOMPARE(table.visualRect(row_with(table, "Channel orders")).width(), table.viewport()->width());
    }

    void long_names_are_whole_in_tables_and_findings() {
        Crowd crowd;
        const Shown<overview::OverviewView> overview(
            {1280, 620}, crowd.view_state, [](const auto&, const auto&) { return overview::Record(); });
        const Shown<gtids::GtidsView> gtids({1280, 620}, crowd.view_state);
        crowd.poll();
        click_button(overview, "Table");
        for (const auto* table : {&find<QTableView>(overview, "Servers"), &find<QTableView>(gtids)})
            EVENTUALLY(row_with(*table, "replica-3").isValid() &&
                       is_whole(*table, row_with(*table, "replica-3")));
        expect_whole_paragraphs(overview, 3);
    }

    void a_repair_shows_all_of_a_long_table_name() {
        Shown<tracing::RepairsCard> card({300, 500});
        card.show_repairs(
            {{.aim =
                  replication::aim::SkipTransaction{
                      "2 rows of customer_relationship_management.subscription_invoice_line_items"}}},
            {});
        QCoreApplication::processEvents();
        expect_whole_paragraphs(card, 2);
    }

    void a_long_word_breaks_between_its_parts() {
        const auto breaks = [](const QString& text) {
            return theme::breakable(text).replace(QChar(0x200b), u'|');
        };
        QCOMPARE(breaks(u"in  shop.order_lines "_s), u"in  shop.order_lines ");
        QCOMPARE(breaks(u"customer_relationship.invoices"_s), u"customer_|relationship.|invoices");
        QCOMPARE(breaks(QString(26, u'a')), QString(24, u'a') + u"|a|a");
    }

    void tab_goes_through_the_panels_as_they_are_read() {
        Crowd crowd;
        Shown<overview::OverviewView> view({1280, 620}, crowd.view_state,
                                           [](const auto&, const auto&) { return overview::Record(); });
        crowd.poll();
        QVERIFY(QTest::qWaitForWindowActive(&view));
        view.setFocus();
        QStringList panels;
        do {
            const QWidget* panel = QApplication::focusWidget();
            while (!qobject_cast<const theme::Card*>(panel))
                panel = panel->parentWidget();
            if (panels.isEmpty() || panels.back() != panel->accessibleName())
                panels.append(panel->accessibleName());
            theme::move_focus(view, true);
        } while (!view.hasFocus());
        QCOMPARE(panels, (QStringList{u"Topology"_s, u"Lag"_s, u"Findings"_s,
                                      theme::qt(crowd.view_state.selected()->name), u"Topology"_s}));
    }
};

std::unique_ptr<QObject> layout_suite() {
    return std::make_unique<LayoutTest>();
}

} // namespace relaylens::test

#include "layout_test.moc"
