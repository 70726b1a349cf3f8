#include "models/report/lag/svg_topology.h"

#include "models/base/text.h"
#include "models/report/lag/markup.h"
#include "models/topology/wording.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace relaylens::report {
namespace {

using namespace replication;

struct Box {
    std::string name;
    std::string state;
    std::string_view color = ink::muted;
    std::string note;
    bool unremarkable = false;
    std::vector<Box> replicas;

    int rows() const {
        int sum = 0;
        for (const Box& replica : replicas)
            sum += replica.rows();
        return std::max(sum, 1);
    }
    int columns() const {
        int most = 0;
        for (const Box& replica : replicas)
            most = std::max(most, replica.columns());
        return most + 1;
    }
};

Box box_for(const Server& server) {
    switch (server.contact) {
    case Contact::Connected: break;
    case Contact::Seen: return {server.name, "not monitored"};
    case Contact::Reader: return {server.name, "reads the binlog"};
    case Contact::LoginRefused: return {server.name, "login refused", ink::bad};
    default: return {server.name, "unreachable", ink::bad};
    }
    Box box{.name = server.name,
            .state = std::string(name_of(server.health)),
            .unremarkable = server.health == Health::InSync};
    if (server.health > Health::Source)
        box.color = server.health == Health::InSync    ? ink::good
                    : server.health == Health::Lagging ? ink::warning
                                                       : ink::bad;
    if (server.status)
        box.note = server.status->settings->version;
    return box;
}

/// Gives each server one place, below the first source that reaches it. Its other sources are named.
class Forest {
public:
    explicit Forest(const Snapshot& snapshot) : snapshot_(snapshot) {
        for (const Server& server : snapshot.servers) {
            for (const Channel& channel : server.channels) {
                if (channel.source)
                    replicas_.emplace(*channel.source, &server);
            }
        }
    }

    std::vector<Box> trees() && {
        std::vector<Box> roots;
        const auto plant = [&](const auto& wanted) {
            for (const Server& server : snapshot_.servers) {
                if (wanted(server) && placed_.insert(server.key).second)
                    roots.push_back(grow(server, std::nullopt));
            }
        };
        plant([](const Server& server) {
            return std::ranges::none_of(server.channels,
                                        [](const Channel& c) { return c.source.has_value(); });
        });
        // What is left is in rings, or below them.
        plant([](const Server& server) { return server.takes_writes; });
        plant([&](const Server& server) { return replicas_.contains(server.key); });
        return roots;
    }

private:
    Box grow(const Server& server, std::optional<ServerKey> parent) {
        Box box = box_for(server);
        std::vector<std::string_view> others;
        for (const Channel& channel : server.channels) {
            if (channel.source && channel.source != parent)
                others.push_back(snapshot_.find(*channel.source)->name);
        }
        if (!others.empty())
            box.note = fmt::format("{}from {}", parent ? "also " : "", fmt::join(others, ", "));

        std::vector<const Server*> mine;
        for (auto [link, end] = replicas_.equal_range(server.key); link != end; ++link) {
            if (placed_.insert(link->second->key).second)
                mine.push_back(link->second);
        }
        for (const Server* replica : mine)
            box.replicas.push_back(grow(*replica, server.key));
        gather_crowd(box.replicas);
        return box;
    }

    static void gather_crowd(std::vector<Box>& boxes) {
        constexpr std::size_t crowd = 7;
        constexpr std::size_t most = 12;
        const auto in_crowd = [](const Box& box) { return box.unremarkable && box.replicas.empty(); };
        std::optional<Box> gathered;
        if (static_cast<std::size_t>(std::ranges::count_if(boxes, in_crowd)) >= crowd)
            gathered = {format_count(std::erase_if(boxes, in_crowd), "replica"), "all in sync", ink::good};
        if (boxes.size() > most + 1) {
            const auto more = boxes.size() - most;
            boxes.resize(most);
            boxes.push_back({fmt::format("{} more", more), "see the table"});
        }
        if (gathered)
            boxes.push_back(std::move(*gathered));
    }

    const Snapshot& snapshot_;
    std::multimap<ServerKey, const Server*> replicas_;
    std::set<ServerKey> placed_;
};

constexpr int row_height = 54;
constexpr int box_height = 44;
constexpr int link_width = 36;

/// Returns the height of the box's middle.
int draw(std::string& svg, const Box& box, int x, int row, int width) {
    const int middle = row * row_height + box.rows() * row_height / 2;
    for (const Box& replica : box.replicas) {
        const int to = draw(svg, replica, x + width + link_width, row, width);
        svg += fmt::format(R"(<path d="M{} {}h{}V{}h{}m-6 -4l6 4l-6 4" fill="none" stroke="{}"/>)", x + width,
                           middle, link_width / 2, to, link_width / 2 - 1, ink::muted);
        row += replica.rows();
    }
    const auto letters = static_cast<std::size_t>(std::max(width - 16, 30) / 7);
    svg += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="6" fill="#fff" stroke="{}"/>)", x,
                       middle - box_height / 2, width, box_height, box.color);
    svg += svg_text(x + 10, middle - 4, shortened(box.name, letters * 7 / 8), ink::text,
                    R"(font-weight="bold")");
    svg +=
        svg_text(x + 10, middle + 13,
                 shortened(box.note.empty() ? box.state : box.state + " · " + box.note, letters), box.color);
    return middle;
}

} // namespace

std::string topology_figures(const Snapshot& snapshot) {
    std::string figures;
    for (const Box& root : Forest(snapshot).trees()) {
        const int width = std::clamp((figure_width + link_width - 2) / root.columns() - link_width, 40, 230);
        std::string svg;
        draw(svg, root, 1, 0, width);
        figures += svg_figure(root.rows() * row_height, root.name + " and its replicas", svg);
    }
    return figures;
}

} // namespace relaylens::report
