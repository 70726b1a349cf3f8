#include "models/base/text_table.h"
#include "tests/bench/monitor/benchmarks.h"
#include "tests/support/flavours.h"
#include "tests/support/monitoring/lag_states.h"
#include "tests/support/monitoring/snapshot_waiter.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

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
    SnapshotWaiter watch(chain.servers, 1s);
    watch.until(
        [&](const auto& seen) { return seen.settled && channel_in(seen, chain.last).lag.value == 0s; });
    sleep_for(370ms, {});
    state.enter(chain);
    // A first reading is taken by a second monitor, so that the state need not outlast the others.
    auto first_reading = std::async(std::launch::async, [&] {
        sleep_for(1500ms, {});
        const auto snapshot = SnapshotWaiter(chain.servers, 1s).next();
        WorstError error;
        error.add(channel_in(*snapshot, chain.last).lag.value, truth_of(chain, *snapshot));
        return error.text();
    });
    WorstError ours;
    WorstError theirs;
    Duration peak{};
    for (int reading = 0; reading < readings_per_state; ++reading) {
        const auto snapshot = watch.next();
        const auto& channel = channel_in(*snapshot, chain.last);
        const auto truth = truth_of(chain, *snapshot);
        peak = std::max(peak, truth);
        ours.add(channel.lag.value, truth);
        theirs.add(channel.status.seconds_behind_source.transform(
                       [](auto seconds) { return Duration(seconds * 1s); }),
                   truth);
    }
    const auto first = first_reading.get();
    state.leave(chain);
    return {std::string(state.name), fmt::format("{:.1f} s", to_seconds(peak)), ours.text(), first,
            theirs.text()};
}

} // namespace

void measure_lag_error() {
    for (const auto flavour : flavours_under_test()) {
        Chain chain(flavour, false);
        TextTable table({{"STATE"},
                         {"TRUE LAG UP TO"},
                         {"OUR WORST ERROR"},
                         {"OF A FIRST READING"},
                         {"OF SECONDS_BEHIND_SOURCE"}});
        for (const auto& state : lag_states())
            table.add(measure(chain, state));
        for (const auto& state :
             is_mysql_8_or_later(flavour) ? long_lag_states() : std::span<const LagState>())
            table.add(measure(chain, state));
        fmt::println("Lag on {}", name_of(flavour));
        for (const auto& line : table.lines())
            fmt::println("{}", line);
    }
}

} // namespace relaylens::test
