#include "tests/bench/browser/meter.h"

#include "models/base/error.h"

#include <QEventLoop>
#include <QTimer>

#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>

#include <fstream>

namespace relaylens::bench {
namespace {

Cost reading(std::initializer_list<int> users) {
    Cost cost{std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch())
                  .count()};
    for (const int who : users) {
        rusage usage{};
        ::getrusage(who, &usage);
        for (const timeval time : {usage.ru_utime, usage.ru_stime})
            cost.cpu += static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_usec) / 1e3;
    }
    return cost;
}

} // namespace

Cost cost_so_far() {
    return reading({RUSAGE_SELF, RUSAGE_CHILDREN});
}

double resident_megabytes() {
    ::malloc_trim(0);
    double mapped_pages = 0, resident_pages = 0;
    std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
    return resident_pages * static_cast<double>(::sysconf(_SC_PAGESIZE)) / (1 << 20);
}

Cost Meter::until(const std::function<void()>& action, const std::function<bool()>& done) {
    constexpr double patience = 90'000;
    const Cost start = cost_so_far();
    Cost last_tick = reading({RUSAGE_THREAD});
    QEventLoop loop;
    QTimer tick;
    QObject::connect(&tick, &QTimer::timeout, [&] {
        const Cost now = reading({RUSAGE_THREAD}), stall = now - std::exchange(last_tick, now);
        max_stall_ = {std::max(max_stall_.wall, stall.wall), std::max(max_stall_.cpu, stall.cpu)};
        if (done())
            loop.exit(0);
        else if (now.wall - start.wall > patience)
            loop.exit(1);
    });
    tick.start(2);
    action();
    if (loop.exec() != 0)
        throw Error("The window did not get there");
    return cost_so_far() - start;
}

Cost Meter::report(std::string_view name, std::string_view target, const std::function<void()>& action,
                   const std::function<bool()>& done) {
    const Cost cost = until(action, done);
    const Cost stall = std::exchange(max_stall_, {});
    fmt::println("  {:<44}{:>8.0f}{:>8.0f}{:>8.0f}{:>8.0f}   {}", name, cost.wall, cost.cpu, stall.wall,
                 stall.cpu, target);
    std::fflush(stdout);
    return cost;
}

} // namespace relaylens::bench
