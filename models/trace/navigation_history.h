#pragma once

#include "models/base/instant.h"
#include "models/trace/question.h"

namespace relaylens::trace {

/// What the window shows.
struct Location {
    int view = 0;
    std::optional<replication::ServerKey> selected; ///< Empty until the user picks one.
    std::optional<WallTime> time;                   ///< Empty for the present.
    std::optional<Question> question;
    /// In the Events view. Without a server it lies in the files that are open.
    std::optional<replication::ServerKey> log;
    std::string transaction;

    bool operator==(const Location&) const = default;
};

/// The locations visited, for Back and Forward.
class NavigationHistory {
public:
    static constexpr std::size_t longest = 200;

    const Location& here() const { return locations_[position_]; }
    bool can_go_back() const { return position_ > 0; }
    bool can_go_forward() const { return position_ + 1 < locations_.size(); }

    /// Drops what lay ahead. Quick moves of the same one thing, as by a drag or a held key, make one step.
    void visit(const Location& location, Instant now);
    /// For what changed without the user's doing.
    void amend(const Location& location) { locations_[position_] = location; }
    /// At an end they do nothing.
    void go_back();
    void go_forward();

private:
    enum class Move { Other, Selection, Time, Transaction };

    Move move_to(const Location& location) const;

    std::vector<Location> locations_{Location()};
    std::size_t position_ = 0;
    Move last_move_ = Move::Other;
    Instant moved_at_;
};

} // namespace relaylens::trace
