#pragma once

#include "models/replication/server_status.h"

// One error number stands for many faults, and only the text tells them apart.
namespace relaylens::replication {

enum class ReceiverFault {
    CannotConnect,
    LoginRefused,
    Purged,
    AheadOfSource,
    DuplicateId,
    DuplicateUuid,
    Other
};

ReceiverFault classify(const ThreadError& receiver_error);

/// What stopped an applier. Each text is empty where the server does not say.
struct ApplierFault {
    unsigned code = 0;
    std::string message; ///< The most detailed one. It may quote row values.
    std::string gtid;
    std::string table; ///< "shop.orders"
    std::string index; ///< The name of the key that a duplicate violates.
};

ApplierFault applier_fault(const ChannelStatus& channel, const ServerStatus& replica);

} // namespace relaylens::replication
