#include "ui/overview/lag_plot.h"

#include "models/topology/graph.h"
#include "models/trace/question.h"
#include "ui/state/appearance.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace relaylens::overview {
namespace {

using state::Server;

/// A server that has not answered since the start has no identity yet, but its history has its name.
template <typename Line>
bool is_of(const Line& line, const Server& server) {
    return server.identity.empty() ? line.server == server.name : line.identity == server.identity;
}

Duration delay_of(const Server& server, const std::string& channel) {
    const auto* found = trace::channel_named(server, channel);
    return found ? found->path_delay : Duration();
}

} // namespace

const Server* LagPlotter::origin_of(const Server* server) const {
    for (std::set<const Server*> passed;
         server && !server->channels.empty() && passed.insert(server).second;) {
        const Server* source = view_state_.find(server->channels.front().source);
        if (!source || !source->status)
            break;
        server = source;
    }
    return server;
}

std::vector<const Server*> LagPlotter::replicas() const {
    std::vector<const Server*> replicas;
    std::ranges::copy_if(view_state_.servers(), std::back_inserter(replicas), [](const Server* server) {
        return replication::is_monitored(*server) && (!server->channels.empty() || !server->status);
    });
    return replicas;
}

void LagPlotter::toggle(state::ServerKey key) {
    chosen_.emplace(std::from_range, colors_ | std::views::keys);
    if (chosen_->erase(key) == 0)
        chosen_->insert(key);
}

bool LagPlotter::pick() {
    auto candidates = replicas();
    const std::size_t count = candidates.size();
    std::erase_if(candidates,
                  [&](const Server* server) { return chosen_ && !chosen_->contains(server->key); });
    const auto worst_lag = [&](const Server& server) {
        const auto* channel = state::worst_channel(server);
        const auto now = channel ? state::best_reading(channel->lag) : std::nullopt;
        return std::max(view_state_.trend(server).peak(), to_seconds(now.value_or(Duration())));
    };
    // Whole seconds, and a head start for those shown, keep noise from swapping the lines.
    std::vector<std::tuple<bool, double, bool, const Server*>> ranked;
    ranked.reserve(candidates.size());
    for (const auto* server : candidates)
        ranked.emplace_back(server == view_state_.selected(),
                            std::floor(worst_lag(*server)) + (colors_.contains(server->key) ? 1 : 0),
                            server->status != nullptr, server);
    std::ranges::stable_sort(ranked, [](const auto& left, const auto& right) {
        return std::tie(get<0>(left), get<1>(left), get<2>(left)) >
               std::tie(get<0>(right), get<1>(right), get<2>(right));
    });
    std::set<state::ServerKey> picked;
    for (const Server* server :
         ranked | std::views::take(theme::series_color_count) | std::views::elements<3>)
        picked.insert(server->key);
    left_out_ = count - picked.size();

    const auto before = std::pair(colors_, selected_);
    std::erase_if(colors_, [&](const auto& entry) { return !picked.contains(entry.first); });
    for (std::size_t color = 0; const auto key : picked) {
        while (std::ranges::contains(colors_ | std::views::values, color))
            ++color;
        colors_.emplace(key, color);
    }
    selected_ = view_state_.selected() ? std::optional(view_state_.selected()->key) : std::nullopt;
    return before != std::pair(colors_, selected_);
}

std::vector<std::string> LagPlotter::identities() const {
    if (style_ == charts::Style::HeatMap)
        return {};
    std::set<std::string> identities;
    for (const auto key : colors_ | std::views::keys)
        identities.insert(view_state_.find(key)->identity);
    if (const Server* origin = origin_of(view_state_.selected()))
        identities.insert(origin->identity);
    // Only a query for all finds a server by name, and only a few servers make that cheap.
    if (identities.contains("") && left_out_ == 0)
        return {};
    return {identities.begin(), identities.end()};
}

charts::Plot LagPlotter::plot(const history::Chart& chart, const history::TimeRange& range) const {
    charts::Plot plot{.range = range,
                      .step = chart.step,
                      .gaps = chart.gaps,
                      .thresholds = view_state_.snapshot().thresholds,
                      .style = style_};
    std::set used_colors(std::from_range, colors_ | std::views::values);
    for (const auto* server : view_state_.servers()) {
        const auto color = colors_.find(server->key);
        const bool in_color = color != colors_.end();
        if (!in_color && style_ != charts::Style::HeatMap)
            continue;
        bool first = true;
        for (const auto& line : chart.lags) {
            if (!is_of(line, *server))
                continue;
            std::size_t own_color = in_color ? color->second : 0;
            if (!std::exchange(first, false)) {
                while (!used_colors.insert(own_color).second)
                    ++own_color;
            }
            plot.lines.push_back(
                {theme::qt(line.channel.empty() ? server->name : server->name + " / " + line.channel),
                 own_color, server == view_state_.selected(), line.points, !server->channels.empty(),
                 std::to_underlying(server->key), line.channel, delay_of(*server, line.channel)});
        }
    }
    if (const Server* origin = origin_of(view_state_.selected())) {
        const auto writes =
            std::ranges::find_if(chart.writes, [&](const auto& line) { return is_of(line, *origin); });
        if (writes != chart.writes.end())
            plot.writes = writes->points;
    }
    return plot;
}

} // namespace relaylens::overview
