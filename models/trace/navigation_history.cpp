#include "models/trace/navigation_history.h"

namespace relaylens::trace {

NavigationHistory::Move NavigationHistory::move_to(const Location& location) const {
    const auto differs_only_in = [&](auto member) {
        Location moved = here();
        moved.*member = location.*member;
        return moved == location;
    };
    if (differs_only_in(&Location::selected))
        return Move::Selection;
    if (location.time && differs_only_in(&Location::time))
        return Move::Time;
    return differs_only_in(&Location::transaction) ? Move::Transaction : Move::Other;
}

void NavigationHistory::visit(const Location& location, Instant now) {
    constexpr Duration pause_between_steps = std::chrono::milliseconds(600);
    if (location == here())
        return;
    const Move move = move_to(location);
    const bool goes_on = move != Move::Other && move == last_move_ && now - moved_at_ < pause_between_steps;
    last_move_ = move;
    moved_at_ = now;
    locations_.resize(goes_on ? position_ : position_ + 1);
    locations_.push_back(location);
    if (locations_.size() > longest)
        locations_.erase(locations_.begin());
    position_ = locations_.size() - 1;
}

void NavigationHistory::go_back() {
    last_move_ = Move::Other;
    position_ -= can_go_back() ? 1 : 0;
}

void NavigationHistory::go_forward() {
    last_move_ = Move::Other;
    position_ += can_go_forward() ? 1 : 0;
}

} // namespace relaylens::trace
