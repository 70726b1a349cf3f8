#include "tests/bench/monitor/stand_in.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

namespace relaylens::test {

StandIn::StandIn(std::uint16_t real_port, const std::string& real_uuid, const std::string& real_id,
                 unsigned number)
    : disguises_{{{real_uuid, fmt::format("00000000-0000-4000-8000-{:012}", number)},
                  {real_id, std::to_string(2'000'000'000 + number)}}},
      thread_([this, real_port](const std::stop_token& stop) { serve(real_port, stop); }) {}

StandIn::~StandIn() {
    ::shutdown(listener_.get(), SHUT_RDWR);
}

void StandIn::serve(std::uint16_t real_port, const std::stop_token& stop) {
    for (pollfd waiting{listener_.get(), POLLIN}; ::poll(&waiting, 1, -1) > 0 && waiting.revents == POLLIN;) {
        const UniqueFd client(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
        const auto real = connect_to_loopback(real_port);
        const int on = 1;
        ::setsockopt(client.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        std::array<pollfd, 2> ends{{{client.get(), POLLIN}, {real.get(), POLLIN}}};
        while (::poll(ends.data(), ends.size(), -1) > 0 && !stop.stop_requested()) {
            const bool from_real = ends[1].revents != 0;
            if (!forward(ends.at(from_real ? 1 : 0).fd, ends.at(from_real ? 0 : 1).fd, from_real))
                break;
        }
    }
}

bool StandIn::forward(int from, int to, bool disguise) const {
    std::string bytes(16'384, '\0');
    const auto size = ::recv(from, bytes.data(), bytes.size(), 0);
    if (size <= 0)
        return false;
    bytes.resize(static_cast<std::size_t>(size));
    for (const auto& [real, own] : disguises_) {
        for (auto at = bytes.find(real); disguise && at != std::string::npos; at = bytes.find(real, at))
            bytes.replace(at, real.size(), own);
    }
    return frozen_ || ::send(to, bytes.data(), bytes.size(), MSG_NOSIGNAL) == size;
}

} // namespace relaylens::test
