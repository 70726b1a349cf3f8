#include "tests/bench/monitor/process_cost.h"

#include "models/base/error.h"
#include "models/base/instant.h"
#include "models/base/text.h"
#include "models/platform/io/files.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;

constexpr Duration warm_up = 10s;
constexpr Duration measured = 20s;

std::string peak_memory(pid_t process) {
    const auto status = read_file(fmt::format("/proc/{}/status", process));
    return format_bytes(std::stoull(status.substr(status.find("VmHWM:") + 6)) * 1024);
}

} // namespace

Duration processor_time(pid_t process) {
    clockid_t clock{};
    timespec used{};
    if (::clock_getcpuclockid(process, &clock) != 0 || ::clock_gettime(clock, &used) != 0)
        throw Error("The program has ended");
    return std::chrono::seconds(used.tv_sec) + Duration(used.tv_nsec / 1000);
}

void print_cost(std::string_view name, Launch launch) {
    const UniqueFd nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
    launch.output_fd = nowhere.get();
    const ChildProcess program(launch);
    sleep_for(warm_up, {});
    const auto before = processor_time(program.id());
    sleep_for(measured, {});
    const auto share = to_seconds(processor_time(program.id()) - before) / to_seconds(measured);
    const auto memory = peak_memory(program.id());
    const auto asked = instant_now();
    program.send_signal(SIGTERM);
    program.wait();
    fmt::println("{}: {:.1f} % of a core, {} at most, quits in {}\n{}", name, 100 * share, memory,
                 format_duration(instant_now() - asked), program.errors().substr(0, 500));
}

} // namespace relaylens::test
