#include "models/gtid/mariadb_gtid.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/base/utf8.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace relaylens::gtid {

std::optional<MariadbGtid> MariadbGtid::parse(std::string_view text) {
    const auto parts = split(text, '-');
    if (parts.size() != 3 || std::ranges::count(text, '-') != 2)
        return std::nullopt;
    const auto domain = parse_number<std::uint32_t>(parts[0]);
    const auto server_id = parse_number<std::uint32_t>(parts[1]);
    const auto sequence = parse_number<std::uint64_t>(parts[2]);
    if (!domain || !server_id || !sequence)
        return std::nullopt;
    return MariadbGtid{*domain, *server_id, *sequence};
}

std::string MariadbGtid::text() const {
    return fmt::format("{}-{}-{}", domain, server_id, sequence);
}

MariadbPosition MariadbPosition::parse(std::string_view text) {
    MariadbPosition position;
    for (const auto part : split(text, ',')) {
        const auto gtid = MariadbGtid::parse(part);
        if (!gtid)
            throw UsageError(
                fmt::format("Not a MariaDB GTID: \"{}\" should be domain-server-sequence, as in 0-1-42",
                            beginning_of(part, 80)));
        position.gtids_.push_back(*gtid);
    }
    std::ranges::sort(position.gtids_);
    return position;
}

std::string MariadbPosition::text() const {
    std::string out;
    for (const auto& gtid : gtids_)
        out += (out.empty() ? "" : ",") + gtid.text();
    return out;
}

std::uint64_t MariadbPosition::sequence_in(std::uint32_t domain) const {
    std::uint64_t highest = 0;
    for (const auto& gtid : std::ranges::equal_range(gtids_, domain, {}, &MariadbGtid::domain))
        highest = std::max(highest, gtid.sequence);
    return highest;
}

void MariadbPosition::advance(const MariadbGtid& gtid) {
    const auto older = std::ranges::equal_range(gtids_, gtid.domain, {}, &MariadbGtid::domain);
    gtids_.insert(gtids_.erase(older.begin(), older.end()), gtid);
}

} // namespace relaylens::gtid
