#include "models/report/lag/svg_topology.h"

#include "models/base/text.h"
#include "models/drawing/topology_layout.h"
#include "models/report/lag/markup.h"
#include "models/topology/graph.h"
#include "models/topology/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace relaylens::report {
namespace {

using namespace replication;
using drawing::Rect;

struct Box {
    std::string name;
    std::string state;
    std::string_view color = ink::muted;
    std::string note;
};

Box box_for(const Server& server) {
    switch (server.contact) {
    case Contact::Connected: break;
    case Contact::Seen: return {server.name, "not monitored"};
    case Contact::Reader: return {server.name, "reads the binlog"};
    case Contact::LoginRefused: return {server.name, "login refused", ink::bad};
    default: return {server.name, "unreachable", ink::bad};
    }
    Box box{server.name, std::string(name_of(server.health))};
    if (server.health > Health::Source)
        box.color = server.health == Health::InSync    ? ink::good
                    : server.health == Health::Lagging ? ink::warning
                                                       : ink::bad;
    if (server.status)
        box.note = server.status->settings->version;
    return box;
}

/// The servers to draw, each with its box. In a crowd of replicas, one has a box that stands for many.
std::map<ServerKey, Box> boxes_for(const Graph::Servers& cluster, const Graph& graph) {
    constexpr std::size_t min_in_crowd = 7;
    constexpr std::size_t max_singled_out = 12;
    std::map<ServerKey, Box> boxes;
    for (const Server* server : cluster)
        boxes.emplace(server->key, box_for(*server));
    const auto gather = [&](std::span<const Server* const> crowd, Box box) {
        boxes[crowd.front()->key] = std::move(box);
        for (const Server* server : crowd.subspan(1))
            boxes.erase(server->key);
    };
    for (const Server* source : cluster) {
        Graph::Servers in_sync;
        Graph::Servers others;
        for (const Server* replica : graph.replicas_of(*source)) {
            if (replica->channels.size() <= 1 && !replica->group && graph.replicas_of(*replica).empty())
                (replica->contact == Contact::Connected && replica->health == Health::InSync ? in_sync
                                                                                             : others)
                    .push_back(replica);
        }
        if (in_sync.size() >= min_in_crowd)
            gather(in_sync, {format_count(in_sync.size(), "replica"), "all in sync", ink::good});
        if (others.size() > max_singled_out + 1)
            gather(std::span(others).subspan(max_singled_out),
                   {fmt::format("{} more", others.size() - max_singled_out), "see the table"});
    }
    return boxes;
}

constexpr drawing::Spacing box_spacing{.card = {230, 44}, .column_gap = 36, .row_gap = 10, .aspect = 0};
constexpr double figure_margin = 14;

/// Between boxes of one column it goes downwards on the left, and upwards on the right.
std::string svg_arrow(const Rect& from, const Rect& to) {
    const bool beside = from.right() < to.left;
    const bool upwards = !beside && to.top < from.top;
    const double direction = upwards ? -1 : 1;
    const double shift = beside ? 0 : direction * from.height / 4;
    const double tip = upwards ? to.right() : to.left;
    return fmt::format(
        R"(<path d="M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}m{} -4l{} 4l{} 4" fill="none" stroke="{}"/>)",
        beside || upwards ? from.right() : from.left, from.top + from.height / 2 + shift,
        tip - direction * (beside ? 18 : 12), to.top + to.height / 2 - shift, tip - direction, -6 * direction,
        6 * direction, -6 * direction, ink::muted);
}

std::string svg_rect(const Rect& area, std::string_view fill, std::string_view stroke) {
    return fmt::format(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="6" fill="{}" stroke="{}"/>)",
        area.left, area.top, area.width, area.height, fill, stroke);
}

std::string svg_box(const Box& box, const Rect& area) {
    const auto letters = static_cast<std::size_t>(std::max(area.width - 16, 30.0) / 7);
    return svg_rect(area, "#fff", box.color) +
           svg_text(area.left + 10, area.top + 18, shortened(box.name, letters * 7 / 8), ink::text,
                    R"(font-weight="bold")") +
           svg_text(area.left + 10, area.top + 35,
                    shortened(box.note.empty() ? box.state : box.state + " · " + box.note, letters),
                    box.color);
}

std::string cluster_figure(Graph::Servers servers, const Graph& graph) {
    auto boxes = boxes_for(servers, graph);
    std::erase_if(servers, [&](const Server* server) { return !boxes.contains(server->key); });
    auto nodes = drawing::nodes_of(servers);
    const auto layout = drawing::lay_out(nodes, box_spacing);
    // A long chain gets narrower boxes, and its text stays the same size.
    const double squeeze = std::min(1.0, (figure_width - 2 * figure_margin) / layout.size.width);
    const auto place = [&](const Rect& area) {
        return Rect{figure_margin + area.left * squeeze, box_spacing.row_gap / 2 + area.top,
                    area.width * squeeze, area.height};
    };

    std::string svg;
    for (const auto& frame : layout.frames) {
        svg += svg_rect(place(frame.area), ink::wash, frame.source ? ink::rule : ink::muted);
        if (!frame.source)
            continue;
        svg += svg_arrow(place(layout.cards[*frame.source]), place(frame.area));
        for (const auto member : frame.members)
            nodes[member].sources.clear();
    }
    for (const auto& [server, node, card] : std::views::zip(servers, nodes, layout.cards)) {
        for (const auto source : node.sources) {
            const Rect& from = layout.cards[source];
            svg += svg_arrow(place(from), place(card));
            // The arrow that closes a ring is easily overlooked.
            if (from.right() > card.left && from.top > card.top)
                boxes.at(server->key).note = "from " + servers[source]->name;
        }
    }
    for (const auto& [server, card] : std::views::zip(servers, layout.cards))
        svg += svg_box(boxes.at(server->key), place(card));
    const auto first = std::ranges::min_element(layout.cards, {}, &Rect::left) - layout.cards.begin();
    return svg_figure(static_cast<int>(layout.size.height + box_spacing.row_gap + 1),
                      servers[first]->name + " and its replicas", svg);
}

} // namespace

std::string topology_figures(const Snapshot& snapshot) {
    const Graph graph(snapshot.servers);
    std::string figures;
    for (const auto& cluster : graph.clusters())
        figures += cluster_figure(cluster, graph);
    return figures;
}

} // namespace relaylens::report
