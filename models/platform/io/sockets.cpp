#include "models/platform/io/sockets.h"

#include "models/base/error.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <vector>

namespace relaylens {
namespace {

sockaddr_in loopback_address(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

UniqueFd tcp_socket() {
    UniqueFd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int on = 1;
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return socket;
}

UniqueFd bound_socket(std::uint16_t port) {
    auto socket = tcp_socket();
    const int on = 1;
    ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    const auto address = loopback_address(port);
    if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        throw SystemError("Cannot take a port on the loopback interface", last_error());
    return socket;
}

} // namespace

ReservedPort::ReservedPort() : socket_(bound_socket(0)) {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    ::getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size);
    number_ = ntohs(address.sin_port);
}

UniqueFd ReservedPort::listen() const {
    auto socket = bound_socket(number_);
    if (::listen(socket.get(), SOMAXCONN) != 0)
        throw SystemError("Cannot listen on port " + std::to_string(number_), last_error());
    return socket;
}

UniqueFd connect_to_loopback(std::uint16_t port) {
    auto socket = tcp_socket();
    const auto address = loopback_address(port);
    if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        return {};
    return socket;
}

UniqueFd accept_client(const UniqueFd& listener) {
    return UniqueFd(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
}

void shut_down(const UniqueFd& socket) {
    ::shutdown(socket.get(), SHUT_RDWR);
}

std::optional<std::size_t> try_receive(const UniqueFd& socket, std::span<char> room) {
    const auto count = ::recv(socket.get(), room.data(), room.size(), MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN))
        return std::nullopt;
    return count < 0 ? 0 : count;
}

std::optional<std::size_t> try_send(const UniqueFd& socket, std::string_view bytes) {
    const auto count = ::send(socket.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN)
        return std::nullopt;
    return count < 0 ? 0 : count;
}

void wait_for_sockets(std::span<AwaitedSocket> sockets, const std::stop_token& stop) {
    const UniqueFd stopped(::eventfd(0, EFD_CLOEXEC));
    const std::stop_callback wake(stop, [&] { ::eventfd_write(stopped.get(), 1); });
    std::vector<pollfd> polled{{stopped.get(), POLLIN}};
    for (const AwaitedSocket& awaited : sockets)
        polled.push_back({awaited.socket->get(), static_cast<short>(awaited.to_send ? POLLOUT : POLLIN)});
    ::poll(polled.data(), polled.size(), -1);
    for (std::size_t i = 0; i < sockets.size(); ++i)
        sockets[i].ready = polled[i + 1].revents != 0;
}

} // namespace relaylens
