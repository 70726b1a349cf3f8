#include "models/base/text.h"
#include "models/log/cache/server_session.h"
#include "tests/bench/faults/trial.h"

#include <fmt/format.h>

#include <iostream>

namespace relaylens::bench {
namespace {

/// Streams as the window does, until it is killed or the stream fails. The password is its input.
[[noreturn]] void capture_until_killed(std::uint16_t port, const std::string& user,
                                       const std::string& cache) {
    mysql::ConnectionOptions login{.port = port, .user = user, .read_timeout = std::chrono::seconds(3)};
    std::getline(std::cin, login.password);
    log::ServerSession server(login, log::CaptureCache(cache));
    server.session().resume();
    for (std::string told; sleep_for(std::chrono::milliseconds(50), {});) {
        const log::SessionStatus status = server.session().status();
        if (status.warning_count > 0)
            throw Error(status.warnings.front());
        if (status.phase == log::SessionStatus::Phase::Failed)
            throw Error(status.problem);
        if (std::exchange(told, status.problem) != status.problem)
            fmt::println(stderr, "{}", told);
    }
    std::unreachable();
}

int run(const std::vector<std::string>& words) {
    if (words.size() == 4 && words[0] == "capture")
        capture_until_killed(parse_number<std::uint16_t>(words[1]).value(), words[2], words[3]);
    if (words.size() != 4 || words[0] != "run")
        throw UsageError("usage: fault_bench run SERVER FAULTS SEED");
    run_trial(demo::parse_flavour(words[1]), parse_number<int>(words[2]).value(),
              parse_number<unsigned>(words[3]).value());
    return 0;
}

} // namespace
} // namespace relaylens::bench

int main(int argc, char** argv) {
    try {
        return relaylens::bench::run({argv + 1, argv + argc});
    } catch (const std::exception& failure) {
        std::cerr << failure.what() << '\n';
        return 1;
    }
}
