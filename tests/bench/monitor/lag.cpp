#include "models/base/text_table.h"
#include "tests/bench/monitor/benchmarks.h"
#include "tests/support/flavours.h"
#include "tests/support/monitoring/lag_states.h"
#include "tests/support/monitoring/watch.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;

constexpr int readings_per_state = 6;

class WorstError {
public:
    void add(std::optional<Duration> reading, Duration truth) {
        if (reading)
            worst_ = std::max(worst_, std::optional(std::chrono::abs(*reading - truth)));
        else
            ++blanks_;
    }
    std::string text() const {
        return !worst_ ? "no reading"
                       : fmt::format("{:.3f} s{}", to_seconds(*worst_),
                                     blanks_ > 0 ? fmt::format(", {} blank", blanks_) : "");
    }

private:
    std::optional<Duration> worst_;
    int blanks_ = 0;
};

Duration truth_of(const Chain& chain, const replication::Snapshot& snapshot) {
    const auto truth = chain.heartbeat->lag_at(instant_now() - (wall_now() - snapshot.time));
    return (truth.least + truth.most) / 2;
}

std::vector<std::string> measure(Chain& chain, const LagState& state) {
    // A new monitor at the default interval, so that no state depends on the dumps of the one before.
    Watch watch(chain.servers, 1s);
    watch.until(
        [&](const auto& seen) { return seen.settled && channel_in(seen, chain.last).lag.value == 0s; });
    sleep_for(370ms, {});
    state.enter(chain);
    WorstError ours;
    WorstError theirs;
    Duration truth{};
    for (int reading = 0; reading < readings_per_state; ++reading) {
        const auto snapshot = watch.next();
        const auto& channel = channel_in(*snapshot, chain.last);
        truth = truth_of(chain, *snapshot);
        ours.add(channel.lag.value, truth);
        theirs.add(channel.status.seconds_behind_source.transform(
                       [](auto seconds) { return Duration(seconds * 1s); }),
                   truth);
    }
    WorstError first;
    const auto snapshot = Watch(chain.servers, 1s).next();
    first.add(channel_in(*snapshot, chain.last).lag.value, truth_of(chain, *snapshot));
    state.leave(chain);
    return {std::string(state.name), fmt::format("{:.1f} s", to_seconds(truth)), ours.text(), first.text(),
            theirs.text()};
}

} // namespace

void measure_lag_error() {
    for (const auto flavour : flavours_under_test()) {
        Chain chain(flavour, false);
        TextTable table({{"STATE"},
                         {"TRUE LAG"},
                         {"OUR WORST ERROR"},
                         {"OF A FIRST READING"},
                         {"OF SECONDS_BEHIND_SOURCE"}});
        for (const auto& state : lag_states())
            table.add(measure(chain, state));
        fmt::println("Lag on {}", name_of(flavour));
        for (const auto& line : table.lines())
            fmt::println("{}", line);
    }
}

} // namespace relaylens::test
