#include "models/drawing/topology_layout.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

namespace relaylens::drawing {
namespace {

using Indices = std::vector<std::size_t>;

struct Packing {
    std::size_t min_in_frame = 0;
    std::size_t frame_columns = 0;
    double tallest = 0; ///< A cluster that would start below this goes to the right of those before it.
};

/// One server, or all of a ring or group.
struct Unit {
    Indices members;
    Indices sources;  ///< Units.
    Indices children; ///< The units drawn as its branches. Each has one such parent.
    bool feeds = false;
    int column = 0;
};

void visit(std::size_t node, const std::vector<Indices>& links, std::vector<bool>& seen, Indices& finished) {
    if (seen[node])
        return;
    seen[node] = true;
    for (const auto next : links[node])
        visit(next, links, seen, finished);
    finished.push_back(node);
}

/// The strongly connected components, by Kosaraju's method, each after all of its sources.
std::vector<Indices> components_of(const std::vector<Node>& nodes) {
    std::vector<Indices> up(nodes.size());
    std::vector<Indices> down(nodes.size());
    const auto link = [&](std::size_t from, std::size_t to) {
        down[from].push_back(to);
        up[to].push_back(from);
    };
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        for (const auto source : nodes[node].sources)
            link(source, node);
        if (const auto first = nodes[node].group) {
            link(*first, node);
            link(node, *first);
        }
    }
    Indices finished;
    std::vector<bool> seen(nodes.size());
    for (std::size_t node = 0; node < nodes.size(); ++node)
        visit(node, down, seen, finished);

    std::vector<Indices> components;
    seen.assign(nodes.size(), false);
    for (const auto node : finished | std::views::reverse) {
        if (!seen[node])
            visit(node, up, seen, components.emplace_back());
    }
    return components;
}

std::vector<Unit> units_of(const std::vector<Node>& nodes) {
    std::vector<Unit> units;
    Indices unit_of(nodes.size());
    for (auto& members : components_of(nodes)) {
        // Members come in the direction of flow. Start the ring at its first, and keep a group together.
        std::ranges::rotate(members, std::ranges::min_element(members));
        if (std::ranges::any_of(members, [&](auto node) { return nodes[node].group.has_value(); }))
            std::ranges::sort(members, {}, [&](auto node) { return std::pair(nodes[node].group, node); });
        for (const auto node : members)
            unit_of[node] = units.size();
        Unit unit{.members = members};
        for (const auto node : members) {
            for (const auto source : nodes[node].sources) {
                if (unit_of[source] != units.size())
                    unit.sources.push_back(unit_of[source]);
            }
        }
        for (const auto source : unit.sources)
            units[source].feeds = true;
        if (!unit.sources.empty()) {
            Unit& parent =
                units[std::ranges::max(unit.sources, {}, [&](auto source) { return units[source].column; })];
            unit.column = parent.column + 1;
            parent.children.push_back(units.size());
        }
        units.push_back(std::move(unit));
    }
    for (auto& unit : units)
        std::ranges::sort(unit.children, {}, [&](auto child) { return units[child].members.front(); });
    return units;
}

/// The topmost units of each set of linked ones.
std::vector<Indices> clusters_of(const std::vector<Unit>& units) {
    std::vector<Indices> links(units.size());
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
        for (const auto source : units[unit].sources) {
            links[unit].push_back(source);
            links[source].push_back(unit);
        }
    }
    const auto first_member = [&](std::size_t unit) { return units[unit].members.front(); };
    std::vector<Indices> clusters;
    std::vector<bool> seen(units.size());
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
        if (seen[unit])
            continue;
        Indices& roots = clusters.emplace_back();
        visit(unit, links, seen, roots);
        std::erase_if(roots, [&](auto linked) { return !units[linked].sources.empty(); });
        std::ranges::sort(roots, {}, first_member);
    }
    std::ranges::sort(clusters, {}, [&](const Indices& roots) { return first_member(roots.front()); });
    return clusters;
}

/// One attempt. Each branch gets a band of its own, so that nothing overlaps.
class Arrangement {
public:
    Arrangement(const std::vector<Node>& nodes, const std::vector<Unit>& units,
                const std::vector<Indices>& clusters, const Spacing& spacing, const Packing& packing)
        : nodes_(nodes), units_(units), spacing_(spacing), packing_(packing) {
        layout.cards.resize(nodes.size());
        double top = 0;
        for (const auto& roots : clusters) {
            if (top > packing.tallest) {
                top = 0;
                left_ = layout.size.width + spacing.column_gap / 2;
            }
            for (const auto root : roots)
                top += place_branch(units[root], top);
            top += spacing.row_gap / 2;
        }
    }

    Layout layout;

private:
    double pitch() const { return spacing_.card.height + spacing_.row_gap; }
    double left_of(int column) const { return left_ + column * (spacing_.card.width + spacing_.column_gap); }

    bool fits_in_frame(const Unit& unit) const {
        return unit.members.size() == 1 && unit.sources.size() == 1 && !unit.feeds &&
               !nodes_[unit.members[0]].group;
    }

    void place_card(std::size_t node, double left, double top) {
        const Rect card = layout.cards[node] = {left, top, spacing_.card.width, spacing_.card.height};
        layout.size = {std::max(layout.size.width, card.right()),
                       std::max(layout.size.height, card.bottom())};
    }

    void add_frame(const Indices& members, std::optional<std::size_t> source) {
        const auto cards = members | std::views::transform([&](auto node) { return layout.cards[node]; });
        const auto [leftmost, rightmost] = std::ranges::minmax(cards, {}, &Rect::left);
        const auto [highest, lowest] = std::ranges::minmax(cards, {}, &Rect::top);
        const double margin = spacing_.row_gap * 0.45;
        const double left = leftmost.left - margin;
        const double top = highest.top - margin;
        layout.frames.push_back(
            {{left, top, rightmost.right() + margin - left, lowest.bottom() + margin - top},
             members,
             source});
    }

    /// These return the height they take.
    double place_grid(const Indices& replicas, std::size_t source, int column, double top) {
        const std::size_t rows = (replicas.size() + packing_.frame_columns - 1) / packing_.frame_columns;
        for (const auto [index, node] : std::views::enumerate(replicas)) {
            const std::size_t across = index / rows;
            place_card(node,
                       left_of(column) +
                           static_cast<double>(across) * (spacing_.card.width + spacing_.row_gap),
                       top + spacing_.row_gap / 4 + static_cast<double>(index % rows) * pitch());
        }
        add_frame(replicas, source);
        return static_cast<double>(rows) * pitch() + spacing_.row_gap / 2;
    }

    double place_children(const Unit& unit, double top) {
        std::map<std::size_t, Indices> grids;
        const auto source_of = [&](const Unit& child) { return nodes_[child.members[0]].sources[0]; };
        for (const auto child : unit.children) {
            if (fits_in_frame(units_[child]))
                grids[source_of(units_[child])].push_back(units_[child].members[0]);
        }
        std::erase_if(grids, [&](const auto& grid) { return grid.second.size() < packing_.min_in_frame; });

        double height = 0;
        for (const auto child : unit.children) {
            if (!fits_in_frame(units_[child]) || !grids.contains(source_of(units_[child])))
                height += place_branch(units_[child], top + height);
        }
        for (const auto& [source, replicas] : grids)
            height += place_grid(replicas, source, unit.column + 1, top + height);
        return height;
    }

    double place_branch(const Unit& unit, double top) {
        const double own_height = static_cast<double>(unit.members.size()) * pitch();
        const double height = std::max(own_height, place_children(unit, top));
        std::map<std::size_t, Indices> groups;
        top += (height - own_height) / 2;
        for (const auto node : unit.members) {
            place_card(node, left_of(unit.column), top);
            top += pitch();
            if (nodes_[node].group)
                groups[*nodes_[node].group].push_back(node);
        }
        for (const auto& members : groups | std::views::values)
            add_frame(members, {});
        return groups.empty() ? height : height + spacing_.row_gap;
    }

    const std::vector<Node>& nodes_;
    const std::vector<Unit>& units_;
    const Spacing& spacing_;
    Packing packing_;
    double left_ = 0;
};

} // namespace

std::vector<Node> nodes_of(std::span<const replication::Server* const> servers) {
    std::unordered_map<replication::ServerKey, std::size_t> index;
    for (const auto* server : servers)
        index.emplace(server->key, index.size());

    std::vector<Node> nodes;
    std::map<gtid::Uuid, std::size_t> groups;
    for (const auto* server : servers) {
        Node node;
        for (const auto& channel : server->channels) {
            if (channel.source && traits_of(channel.kind).reads_binlog)
                node.sources.push_back(index.at(*channel.source));
        }
        if (server->group)
            node.group = groups.emplace(*server->group, nodes.size()).first->second;
        nodes.push_back(std::move(node));
    }
    return nodes;
}

Layout lay_out(const std::vector<Node>& nodes, const Spacing& spacing) {
    const auto units = units_of(nodes);
    const auto clusters = clusters_of(units);
    const auto room_needed = [&](const Layout& layout) {
        return std::max(layout.size.width, layout.size.height * spacing.aspect);
    };

    // A few replicas give up their own arrows only in a crowd.
    const std::size_t min_in_frame = nodes.size() > 50 ? 2 : 6;
    std::optional<Layout> best;
    for (const std::size_t frame_columns : {1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20}) {
        for (const double rows :
             {1e6, 64.0, 48.0, 38.0, 32.0, 26.0, 22.0, 18.0, 15.0, 12.0, 8.0, 6.0, 4.0, 2.0}) {
            const Packing packing{min_in_frame, frame_columns,
                                  rows * (spacing.card.height + spacing.row_gap)};
            Layout layout = Arrangement(nodes, units, clusters, spacing, packing).layout;
            // The plainer arrangement stays unless the other is clearly better.
            if (!best || room_needed(layout) < 0.95 * room_needed(*best))
                best = std::move(layout);
        }
    }
    return std::move(*best);
}

} // namespace relaylens::drawing
