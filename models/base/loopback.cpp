#include "models/base/loopback.h"

#include "models/base/error.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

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
        throw SystemError("Cannot take a port on the loopback interface");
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
        throw SystemError("Cannot listen on port " + std::to_string(number_));
    return socket;
}

UniqueFd connect_to_loopback(std::uint16_t port) {
    auto socket = tcp_socket();
    const auto address = loopback_address(port);
    if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        return {};
    return socket;
}

} // namespace relaylens
