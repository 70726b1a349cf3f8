#pragma once

#include "models/log/pipeline/change_writer.h"
#include "models/log/place.h"
#include "models/schema/server_schema.h"
#include "models/trace/excerpt/excerpt.h"

// Short dumps that end as soon as they have what is wanted, and leave nothing on disk. They block, and throw
// Cancelled or an Error that names a purged binlog or the missing GRANT.
namespace relaylens::trace {

class Fetcher {
public:
    /// Of each transaction, unless the failing event lies further.
    static constexpr std::uint64_t max_bytes = 16 << 20;

    Fetcher(const mysql::ConnectionOptions& server, const std::stop_token& stop);

    /// The transaction at a GTID, the first from FILE:POS on, or the first committed from a time on.
    /// `failing_event_end` is the `end_log_pos` of an applier's error. With FILE:POS it also leads on to the
    /// right transaction, since the position of parallel workers trails. `also` gets the changes too.
    Excerpt one(const log::Place& place, std::optional<std::uint64_t> failing_event_end = {},
                log::ChangeWriter* also = nullptr);
    /// The first `max_count` of `wanted`. `executed` is all that the server has, so that it can leave that
    /// out.
    std::vector<Excerpt> some(const gtid::GtidSet& wanted, const gtid::GtidSet& executed,
                              std::size_t max_count, log::ChangeWriter* also = nullptr);

private:
    mysql::ConnectionOptions server_;
    std::stop_token stop_;
    schema::ServerSchema schema_;
};

} // namespace relaylens::trace
