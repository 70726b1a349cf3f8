#pragma once

#include "app/demo/server.h"

#include <thread>

namespace relaylens::test {

/// Passes for one more replica: it forwards one unencrypted connection at a time to a real one, and changes
/// that one's UUID and server id in the answers. The real id must have ten digits.
class StandIn {
public:
    StandIn(std::uint16_t real_port, const std::string& real_uuid, const std::string& real_id,
            unsigned number);
    StandIn(const StandIn&) = delete;
    StandIn& operator=(const StandIn&) = delete;
    ~StandIn();

    std::uint16_t port() const { return port_.number(); }
    void freeze() { frozen_ = true; }

private:
    void serve(std::uint16_t real_port, const std::stop_token& stop);
    bool forward(int from, int to, bool disguise) const;

    ReservedPort port_;
    UniqueFd listener_ = port_.listen();
    std::array<std::pair<std::string, std::string>, 2> disguises_;
    std::atomic<bool> frozen_ = false;
    std::jthread thread_;
};

} // namespace relaylens::test
