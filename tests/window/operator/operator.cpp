#include "tests/window/operator/operator.h"

#include "ui/charts/lag_chart.h"
#include "ui/findings/finding_item.h"
#include "ui/findings/findings_panel.h"
#include "ui/overview/details_panel.h"
#include "ui/theme/text.h"
#include "ui/topology/graph_view.h"

#include <QTableView>

#include <csignal>

namespace relaylens::test {

Operator::Operator(const window::Startup& startup) : window(startup) {
    std::signal(SIGPIPE, SIG_IGN); // As the programs do. QtTest takes it for a crash anew in each suite.
    window.resize(1440, 900);
    window.show();
}

const state::Server* Operator::server(std::string_view name) const {
    const auto& servers = window.view_state().servers();
    const auto found = std::ranges::find(servers, name, &state::Server::name);
    return found == servers.end() ? nullptr : *found;
}

QString Operator::state_of(std::string_view name) const {
    return server(name) ? state::state_of(window.view_state(), *server(name)).text : QString();
}

void Operator::select(std::string_view name) {
    auto& graph = find<topology::GraphView>(window);
    if (!eventually([&] { return server(name) != nullptr; }))
        throw std::runtime_error("No card for " + std::string(name));
    QTest::mouseClick(&graph, Qt::LeftButton, {}, graph.card_of(*server(name)).center().toPoint());
}

QString Operator::details() const {
    const auto& panel = find<overview::DetailsPanel>(window);
    return text_in(panel) + u'\n' + rows_of(find<QTableView>(panel));
}

QString Operator::findings() const {
    return text_in(find<findings::FindingsPanel>(window));
}

QWidget& Operator::finding(std::string_view code) const {
    findings::FindingItem* found = nullptr;
    const auto is_it = [&](findings::FindingItem* item) {
        found = item;
        return item->isVisible() && item->finding().code.name == code;
    };
    if (!eventually(
            [&] { return std::ranges::any_of(window.findChildren<findings::FindingItem*>(), is_it); }))
        throw std::runtime_error("No finding " + std::string(code) + " in: " + findings().toStdString());
    return *found;
}

std::vector<history::LagPoint> Operator::charted(std::string_view name) const {
    for (const auto& line : find<charts::LagChart>(window).plot().lines) {
        if (line.name == theme::qt(name))
            return line.points;
    }
    return {};
}

Duration Operator::highest_charted(std::string_view name) const {
    Duration highest{};
    for (const auto& point : charted(name))
        highest = std::max(highest, point.max);
    return highest;
}

} // namespace relaylens::test
