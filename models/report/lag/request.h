#pragma once

#include "models/history/reader.h"

namespace relaylens::report {

struct LagReportRequest {
    history::TimeRange range;
    std::vector<std::int64_t> series; ///< Empty for all replicas.
    /// The most lag that counts as good, on top of a replica's configured delay.
    Duration objective = std::chrono::seconds(10);
    history::Resolution rows = history::Resolution::Sample; ///< Of CSV and JSON.
    Zone zone = Zone::Local;                                ///< Of HTML and of messages.
};

/// "db2", or "db2 (west)" for a named channel.
std::string replica_name(std::string_view server, std::string_view channel);
std::string replica_name(const history::Series& series);

/// The series of the replicas with these names, addresses or identities. Throws UsageError.
std::vector<std::int64_t> series_named(const history::Reader& history, const std::vector<std::string>& names);

/// Throws UsageError for a request that makes no sense.
void check(const LagReportRequest& request);

/// Throws an Error that says which times the history does cover.
[[noreturn]] void throw_nothing_recorded(const history::Reader& history, const LagReportRequest& request);

} // namespace relaylens::report
