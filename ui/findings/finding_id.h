#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::findings {

/// What stays the same about a finding from one snapshot to the next.
using FindingId = std::tuple<replication::ServerKey, replication::Code, std::string>;

inline FindingId id_of(const replication::Finding& finding) {
    return {finding.server, finding.code, finding.channel};
}

} // namespace relaylens::findings
