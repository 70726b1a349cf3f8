#pragma once

#include "ui/charts/plot.h"
#include "ui/state/view_state.h"

#include <set>

namespace relaylens::overview {

/// Which of the servers on show the chart shows, and in what colours.
class LagPlotter {
public:
    explicit LagPlotter(const state::ViewState& view_state) : view_state_(view_state) {}

    /// Picks the selected replica and those furthest behind, as many as there are colours. A replica keeps
    /// its colour for as long as it is shown. Returns whether the pick or the selection has changed.
    bool pick();
    charts::Style style() const { return style_; }
    void set_style(charts::Style style) { style_ = style; }

    /// Those that can be picked.
    std::vector<const state::Server*> replicas() const;
    bool shows(state::ServerKey key) const { return colors_.contains(key); }
    bool has_room() const { return colors_.size() < theme::series_color_count; }
    /// Makes the pick the user's own, from the next `pick` on.
    void toggle(state::ServerKey key);
    void choose_automatically() { chosen_.reset(); }
    bool is_automatic() const { return !chosen_; }

    /// For the history: the identities of the picked servers and of the one whose writes are shown.
    std::vector<std::string> identities() const;
    /// How many replicas are left out.
    std::size_t left_out() const { return left_out_; }

    /// A line's id is the key of its replica.
    charts::Plot plot(const history::Chart& chart, const history::TimeRange& range) const;

private:
    /// The topmost monitored server above it, or itself.
    const state::Server* origin_of(const state::Server* server) const;

    const state::ViewState& view_state_;
    std::map<state::ServerKey, std::size_t> colors_;
    std::optional<state::ServerKey> selected_;
    std::optional<std::set<state::ServerKey>> chosen_;
    charts::Style style_ = charts::Style::Linear;
    std::size_t left_out_ = 0;
};

} // namespace relaylens::overview
