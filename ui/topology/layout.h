#pragma once

#include <QRectF>

#include <optional>
#include <vector>

namespace relaylens::topology {

/// A server as far as its place depends on it. Nodes name each other by index.
struct Node {
    std::vector<std::size_t> sources;
    /// The first member of its replication group.
    std::optional<std::size_t> group;

    bool operator==(const Node&) const = default;
};

struct Spacing {
    QSizeF card;
    double column_gap = 0;
    double row_gap = 0;
};

/// A box around the members of a group, or around many replicas of one source, which then share one arrow.
struct Frame {
    QRectF area;
    std::vector<std::size_t> members;
    std::optional<std::size_t> source; ///< Empty for a group.
};

struct Layout {
    std::vector<QRectF> cards; ///< One per node.
    std::vector<Frame> frames;
    QSizeF size{0, 0};
};

/// Sources stand left of their replicas, and the members of a ring or group above one another. The result
/// depends on nothing but the arguments, so it stays put while states and the window's size change.
Layout lay_out(const std::vector<Node>& nodes, const Spacing& spacing);

} // namespace relaylens::topology
