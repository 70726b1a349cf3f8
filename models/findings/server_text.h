#pragma once

#include "models/topology/server_status.h"

namespace relaylens::replication {

/// An error or a statement as a server gave it, which may quote row values. History masks this type alone.
struct ServerText {
    std::string text;
};

/// Why a receiver or an applier is not running. Without an error, `message` is the thread's state.
struct ThreadFault {
    unsigned error = 0;
    ServerText message;
};

inline ThreadFault receiver_fault(const ChannelStatus& status) {
    const auto& [code, message] = status.receiver_error;
    return {code, {code != 0 ? message : status.receiver_activity}};
}

} // namespace relaylens::replication
