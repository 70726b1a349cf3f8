#include "models/report/lag/request.h"

#include "models/base/error.h"
#include "models/base/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace relaylens::report {

std::string replica_name(std::string_view server, std::string_view channel) {
    return channel.empty() ? std::string(server) : fmt::format("{} ({})", server, channel);
}

std::string replica_name(const history::Series& series) {
    return replica_name(series.server, series.channel.value_or(""));
}

std::vector<std::int64_t> series_named(const history::Reader& history,
                                       const std::vector<std::string>& names) {
    const auto replicas = history.replicas();
    std::vector<std::int64_t> ids;
    for (const auto& name : names) {
        const auto before = ids.size();
        std::set<std::string> known;
        for (const auto& replica : replicas) {
            known.insert(replica.server);
            const std::array spellings{replica.server, replica_name(replica), replica.identity,
                                       replica.address,
                                       replica.address.substr(0, replica.address.rfind(':'))};
            if (std::ranges::any_of(
                    spellings, [&](const auto& one) { return equals_ignoring_case(one, trimmed(name)); }))
                ids.push_back(replica.id);
        }
        if (ids.size() == before)
            throw UsageError(
                fmt::format("The history has no replica \"{}\". It has {}", name,
                            known.empty() ? "none at all" : fmt::to_string(fmt::join(known, ", "))));
    }
    return ids;
}

void check(const LagReportRequest& request) {
    if (request.range.from >= request.range.to)
        throw UsageError(fmt::format("The report must start before it ends, but it would run from {} to {}",
                                     format_time(request.range.from, request.zone),
                                     format_time(request.range.to, request.zone)));
}

void throw_nothing_recorded(const history::Reader& history, const LagReportRequest& request) {
    const auto words = [&](history::TimeRange range) {
        return fmt::format("from {} to {}", format_time(range.from, request.zone),
                           format_time(range.to, request.zone));
    };
    const auto extent = history.extent();
    if (!extent || history.replicas().empty())
        throw Error("The history holds no replica yet, so there is no lag to report");
    throw Error(fmt::format("No lag{} was recorded {}. The history runs {}",
                            request.series.empty() ? "" : " of these replicas", words(request.range),
                            words(*extent)));
}

} // namespace relaylens::report
