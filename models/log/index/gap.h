#pragma once

#include "models/log/index/ordinals.h"
#include "models/log/place.h"

namespace relaylens::log {

/// Transactions of a server's log that are missing from its capture, or from the files opened.
struct Gap {
    enum class Reason : std::uint8_t { NotFetched, Purged, Dropped, NoFile };

    Reason reason = Reason::NotFetched;
    /// The transaction that follows it, or that will.
    TransactionNumber next{};
    FilePosition from, to;

    bool operator==(const Gap&) const = default;
};

/// "purged by the server"
std::string_view reason_text(Gap::Reason reason);
/// "bin.000041:920 to bin.000044:197, purged by the server"
std::string gap_text(const Gap& gap);

} // namespace relaylens::log
