#include "models/lag/hop.h"
#include "models/topology/progress.h"

namespace relaylens::replication {

/// Members share no binlog, and each logs the writer's stamp as the original one.
std::optional<HopReading> estimate_group(const Hop& hop) {
    if (!hop.source.status)
        return std::nullopt;
    return hop.read(true, applied_transactions(hop.status), retrieved_transactions(hop.channel),
                    hop.anchors(Commit::Original, true));
}

} // namespace relaylens::replication
