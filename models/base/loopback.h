#pragma once

#include "models/base/unique_fd.h"

#include <cstdint>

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

} // namespace relaylens
