#pragma once

#include "models/findings/causes/evidence_request.h"
#include "models/monitor/find_definition.h"
#include "models/mysql/connection.h"

#include <future>
#include <map>

namespace relaylens::monitor {

/// Runs inquiries off the poll threads: a few at a time, one to a channel, and two dumps to a source.
class EvidenceService {
public:
    EvidenceService() = default;
    EvidenceService(const EvidenceService&) = delete;
    EvidenceService& operator=(const EvidenceService&) = delete;
    ~EvidenceService() { stop_.request_stop(); }

    /// Starts as many as it may, beginning with the channels that have waited longest.
    void ask(std::vector<replication::EvidenceRequest> inquiries, const FindDefinition& find);
    /// The results that have come since the last call.
    std::vector<replication::GatheredEvidence> collect();

private:
    /// What one channel's inquiries share. While `job` runs, it alone uses `connection`.
    struct Line {
        mysql::ConnectionOptions replica;
        std::unique_ptr<mysql::Connection> connection;
        Instant last_asked;
        std::optional<replication::ServerKey> dumps_from;
        std::future<replication::GatheredEvidence> job;
    };

    static replication::GatheredEvidence inquire(const replication::EvidenceRequest& inquiry, Line& line,
                                                 const std::optional<mysql::ConnectionOptions>& source,
                                                 const std::stop_token& stop);

    std::stop_source stop_;
    std::map<replication::ChannelId, Line> lines_;
};

} // namespace relaylens::monitor
