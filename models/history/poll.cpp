#include "models/history/poll.h"

namespace relaylens::history {

bool State::same_in_kind(const State& other) const {
    const auto without_wording = [](State state) {
        for (auto* message :
             {&state.problem, &state.why_unknown, &state.receiver_error, &state.applier_error})
            message->assign(message->empty() ? 0 : 1, '*');
        return state;
    };
    return without_wording(*this) == without_wording(other);
}

} // namespace relaylens::history
