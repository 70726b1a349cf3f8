#pragma once

#include "models/drawing/topology_layout.h"
#include "ui/state/appearance.h"

#include <QRectF>

class QPainter;

namespace relaylens::topology {

/// The servers on show as cards and arrows, in coordinates of its own.
class Diagram {
public:
    explicit Diagram(const state::ViewState& view_state) : view_state_(view_state) {}

    /// Call it whenever the view state has changed. Returns whether the layout did.
    bool update();
    QRectF bounds() const;

    QRectF card_of(const state::Server& server) const;
    const state::Server* server_at(QPointF point) const;
    /// Whether `point` is on the link of a card, such as "Connect…". A small card shows none.
    bool is_on_link(QPointF point, double scale) const;

    /// `scale` is the painter's. It decides how much a card can say legibly.
    void paint(QPainter& painter, const QRectF& visible, double scale) const;

private:
    /// Empty unless the server is behind or has stopped.
    QRectF why_link_of(const state::Server& server) const;
    void paint_frame(QPainter& painter, const drawing::Frame& frame) const;
    void paint_arrows(QPainter& painter, std::size_t replica, bool labelled) const;
    void paint_card(QPainter& painter, const state::Server& server, double scale) const;
    void paint_full_text(QPainter& painter, const state::Server& server, const state::Phrase& state) const;
    void paint_short_text(QPainter& painter, const state::Server& server, const state::Phrase& state,
                          double scale) const;

    const state::ViewState& view_state_;
    std::unordered_map<state::ServerKey, std::size_t> index_;
    std::vector<drawing::Node> nodes_;
    bool compact_ = false; ///< One line per card, for large topologies.
    drawing::Spacing spacing_;
    drawing::Layout layout_;
    std::vector<bool> shares_arrow_;
};

} // namespace relaylens::topology
