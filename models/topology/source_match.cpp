#include "models/topology/source_match.h"

#include "models/topology/identity.h"

#include <algorithm>

namespace relaylens::replication {

void SourceMatch::Step::advance(const LogPosition& position, Instant sent) {
    if (polled == sent)
        return;
    from = to.file.empty() ? position : to;
    to = position;
    polled = sent;
}

SourceMatch::Verdict SourceMatch::update(const Server& source, const Server& replica,
                                         const ChannelStatus& channel) {
    first_poll_ = first_poll_.value_or(replica.status->sent);
    written_.advance(source.status->binlog_end, source.status->sent);
    received_.advance(channel.received, replica.status->sent);

    // Servers are polled at different moments, so under writes their positions overlap but are never equal.
    const bool agree = channel.receiver == ThreadState::Running && !written_.to.file.empty() &&
                       written_.from <= received_.to && received_.from <= written_.to;
    if (!agree)
        agreed_at_.reset();
    else if (!agreed_at_)
        agreed_at_ = std::max(written_.from, received_.from);
    // Clusters that one script has set up are equal to the byte, but only until either takes a write.
    proven_ |= agree && std::min(written_.from, received_.from) > *agreed_at_;
    proven_ |= std::ranges::any_of(source.status->readers, [&](const ListedReader& reader) {
        return reader.server_id == replica.server_id && is_at(replica, reader.host, reader.port);
    });
    return proven_ || agree                      ? Verdict::Matches
           : first_poll_ == replica.status->sent ? Verdict::TooEarly
                                                 : Verdict::Unverified;
}

} // namespace relaylens::replication
