#pragma once

#include "models/topology/server_status.h"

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

constexpr unsigned duplicate_key_error = 1062;
constexpr unsigned missing_row_error = 1032;
constexpr unsigned relay_log_write_error = 1595;

/// What stopped an applier. Each text is empty where the server does not say.
struct ApplierFault {
    unsigned code = 0;
    std::string message; ///< The most detailed one. It may quote row values.
    std::string gtid;
    std::string table; ///< "shop.orders"
    std::string index; ///< The name of the key that a duplicate violates.
    std::string entry; ///< The duplicate itself, perhaps cut short.
    /// Where the failing event ends in the source's binlog.
    std::optional<std::uint64_t> event_end;
    std::string event_file;
};

ApplierFault applier_fault(const ChannelStatus& channel, const ServerStatus& replica);

} // namespace relaylens::replication
