#pragma once

#include "models/topology/snapshot.h"

#include <optional>
#include <span>
#include <vector>

namespace relaylens::drawing {

struct Size {
    double width = 0;
    double height = 0;
};

struct Rect {
    double left = 0;
    double top = 0;
    double width = 0;
    double height = 0;

    double right() const { return left + width; }
    double bottom() const { return top + height; }
};

/// A server as far as its place depends on it. Nodes name each other by index.
struct Node {
    std::vector<std::size_t> sources;
    /// The first member of its replication group.
    std::optional<std::size_t> group;

    bool operator==(const Node&) const = default;
};

/// In the order of `servers`, which must include all their sources.
std::vector<Node> nodes_of(std::span<const replication::Server* const> servers);

struct Spacing {
    Size card;
    double column_gap = 0;
    double row_gap = 0;
    /// The width over the height of the space to fill. At 0 the layout is as narrow as it can be.
    double aspect = 2.6;
};

/// A box around the members of a group, or around many replicas of one source, which then share one arrow.
struct Frame {
    Rect area;
    std::vector<std::size_t> members;
    std::optional<std::size_t> source; ///< Empty for a group.
};

struct Layout {
    std::vector<Rect> cards; ///< One per node.
    std::vector<Frame> frames;
    Size size;
};

/// Sources stand left of their replicas, and the members of a ring or group above one another. The result
/// depends on nothing but the arguments, so it stays put while states and the window's size change.
Layout lay_out(const std::vector<Node>& nodes, const Spacing& spacing);

} // namespace relaylens::drawing
