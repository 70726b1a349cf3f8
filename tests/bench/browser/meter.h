#pragma once

#include <functional>
#include <string_view>

namespace relaylens::bench {

/// In milliseconds.
struct Cost {
    double wall = 0;
    double cpu = 0;

    Cost operator-(const Cost& other) const { return {wall - other.wall, cpu - other.cpu}; }
};

/// With the CPU time of this process and of the children that have ended.
Cost cost_so_far();
/// Without what the allocator could give back.
double resident_megabytes();

/// Times work in the window, and watches how long the GUI thread goes without taking events.
class Meter {
public:
    /// Runs `action`, then the event loop until `done`. Throws Error if that takes far too long.
    Cost until(const std::function<void()>& action, const std::function<bool()>& done);
    /// The same, and prints a line.
    Cost report(std::string_view name, std::string_view target, const std::function<void()>& action,
                const std::function<bool()>& done);
    const Cost& max_stall() const { return max_stall_; }

private:
    /// Since the last line was printed. The CPU time is the GUI thread's own.
    Cost max_stall_;
};

} // namespace relaylens::bench
