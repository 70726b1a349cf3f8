#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::gtids {

/// In the order of painting, so that a later part covers an earlier one.
enum class Part { Executed, Purged, Received, Missing, Errant };
constexpr std::array all_parts{Part::Executed, Part::Purged, Part::Received, Part::Missing, Part::Errant};

/// One server's transactions. Received ones are not yet applied; missing ones are upstream and have not
/// arrived.
struct Holding {
    replication::ServerKey server{};
    std::array<gtid::GtidSet, all_parts.size()> parts;

    const gtid::GtidSet& of(Part part) const { return parts[std::to_underlying(part)]; }
    std::span<const gtid::Interval> intervals(Part part, const gtid::Origin& origin) const;
};

struct OriginRange {
    gtid::Origin origin;
    std::int64_t last = 0; ///< The highest number on any server.
    bool errant = false;
    bool differs = false; ///< Some server has yet to apply some of it.
};

/// Who has what among linked servers.
struct GtidCoverage {
    std::vector<Holding> holdings;    ///< Sources first.
    std::vector<OriginRange> origins; ///< Errant ones first, then those that differ.
};

/// For the servers linked to `member`.
GtidCoverage coverage_of(const replication::Snapshot& snapshot, replication::ServerKey member);

/// Reads either kind of GTIDs, also as copied from a status table. Throws UsageError.
gtid::GtidSet parse_pasted(std::string_view text);
/// As MySQL prints it; MariaDB's as "domain 0: 5-9".
std::string text_of(const gtid::GtidSet& set);

} // namespace relaylens::gtids
