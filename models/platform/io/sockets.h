#pragma once

#include "models/platform/io/unique_fd.h"

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>

namespace relaylens {

constexpr const char* loopback_host = "127.0.0.1";

/// A free loopback port, held so that the system gives it to nobody else. It refuses connections until
/// a server listens on it, which SO_REUSEADDR permits.
class ReservedPort {
public:
    ReservedPort();

    std::uint16_t number() const { return number_; }
    UniqueFd listen() const;

private:
    UniqueFd socket_;
    std::uint16_t number_ = 0;
};

/// Holds no descriptor if the connection is refused.
UniqueFd connect_to_loopback(std::uint16_t port);
/// Waits for a client. Holds no descriptor if that fails.
UniqueFd accept_client(const UniqueFd& listener);

/// Ends the connection, which wakes a thread that is blocked on it.
void shut_down(const UniqueFd& socket);

/// How many bytes could be moved without waiting. Empty once the connection has ended.
std::optional<std::size_t> try_receive(const UniqueFd& socket, std::span<char> room);
std::optional<std::size_t> try_send(const UniqueFd& socket, std::string_view bytes);

struct AwaitedSocket {
    const UniqueFd* socket = nullptr;
    bool to_send = false; ///< Otherwise to receive or accept.
    bool ready = false;
};

/// Returns once one is ready, or `stop` is triggered.
void wait_for_sockets(std::span<AwaitedSocket> sockets, const std::stop_token& stop);

} // namespace relaylens
