#pragma once

#include "models/platform/io/sockets.h"

#include <list>
#include <mutex>
#include <string>
#include <thread>

namespace relaylens::demo {

/// A stand-in for a network: it forwards TCP connections from a loopback port of its own to another.
/// Any thread may use it, and each change has taken effect when its call returns.
class Link {
public:
    explicit Link(std::uint16_t target_port);

    std::uint16_t port() const { return port_.number(); }

    /// Passes no more bytes, but keeps connections open and loses nothing.
    void stall();
    /// Closes all connections and refuses new ones.
    void cut();
    /// Passes about 20 KB a second.
    void narrow() { narrow_ = true; }
    /// Closes the connection that passes this many more bytes from the target, right after the last of them.
    void sever_after(std::size_t bytes) { bytes_until_severed_ = bytes; }
    void heal();
    /// Sends new connections to another port, as a failover behind one address does.
    void redirect(std::uint16_t target_port) { target_port_ = target_port; }

private:
    /// One end of a forwarded connection.
    struct End {
        UniqueFd socket;
        std::string unsent; ///< Read from the other end, and yet to be written to this one.
    };
    using Circuit = std::array<End, 2>;

    bool pass_bytes(End& from, End& to, std::atomic<std::size_t>* allowance = nullptr) const;
    void forward(const std::stop_token& stop);

    ReservedPort port_;
    std::atomic<std::uint16_t> target_port_;
    std::atomic<bool> narrow_ = false;
    std::atomic<std::size_t> bytes_until_severed_ = 0; ///< 0 for never.
    std::mutex control_;
    UniqueFd listener_;
    std::list<Circuit> circuits_;
    std::jthread forwarder_;
};

} // namespace relaylens::demo
