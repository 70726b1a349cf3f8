#pragma once

#include "models/findings/rules/rules.h"
#include "models/monitor/find_definition.h"

#include <array>
#include <filesystem>
#include <future>

namespace relaylens::monitor {

/// Looks, beside the polls, for GTIDs that a source has lost and used again, which no GTID set shows.
/// A replica is compared with its source when the two are first seen, and then every few minutes.
class GtidReuseService {
public:
    /// Empty for a pair that was compared, and has none.
    using Verdicts = std::map<replication::ReusedGtids::key_type, std::optional<gtid::Gtid>>;

    explicit GtidReuseService(std::filesystem::path cache) : cache_(std::move(cache)) {}
    GtidReuseService(const GtidReuseService&) = delete;
    GtidReuseService& operator=(const GtidReuseService&) = delete;
    ~GtidReuseService() { stop_.request_stop(); }

    void ask(const replication::Snapshot& snapshot, const FindDefinition& find);
    /// All that is known by now.
    const replication::ReusedGtids& collect();
    bool is_busy() const;

private:
    std::filesystem::path cache_;
    std::stop_source stop_;
    replication::ReusedGtids reused_;
    std::map<replication::ReusedGtids::key_type, Instant> due_;
    /// Sources share these, so that a fleet never has more dumps open.
    std::array<std::future<Verdicts>, 4> jobs_;
};

} // namespace relaylens::monitor
