#include "models/topology/progress.h"

#include "models/base/text.h"

#include <algorithm>
#include <limits>

namespace relaylens::replication {
namespace {

// No real tag starts with a digit or has a hyphen, so the made-up origins clash with none.
constexpr auto position_tag = "file-position";

void add_up_to(gtid::GtidSet& set, const gtid::Origin& origin, std::int64_t last) {
    if (last > 0)
        set.add(origin, {1, last});
}

} // namespace

gtid::Gtid as_gtid(const gtid::MariadbGtid& gtid) {
    constexpr std::uint64_t max_number = std::numeric_limits<std::int64_t>::max() - 1;
    return {{{}, std::to_string(gtid.domain)},
            static_cast<std::int64_t>(std::min(gtid.sequence, max_number))};
}

gtid::Gtid as_gtid(const LogPosition& position) {
    constexpr int offset_bits = 36; // one transaction can stretch a file far past max_binlog_size
    constexpr std::uint64_t max_offset = (std::uint64_t{1} << offset_bits) - 2;
    constexpr std::uint64_t file_numbers = std::uint64_t{1} << (62 - offset_bits);
    const auto suffix = std::string_view(position.file).substr(position.file.rfind('.') + 1);
    const auto file = parse_number<std::uint64_t>(suffix).value_or(0) % file_numbers;
    return {{{}, position_tag},
            static_cast<std::int64_t>(file << offset_bits | std::min(position.offset, max_offset)) + 1};
}

gtid::GtidSet as_set(const gtid::MariadbPosition& position) {
    gtid::GtidSet set;
    for (const auto& last : position.gtids()) {
        const auto gtid = as_gtid(last);
        add_up_to(set, gtid.origin, gtid.number);
    }
    return set;
}

gtid::GtidSet as_set(const LogPosition& position) {
    gtid::GtidSet set;
    const auto next = as_gtid(position);
    add_up_to(set, next.origin, next.number - 1);
    return set;
}

std::optional<std::uint32_t> domain_of(const gtid::Origin& origin) {
    return parse_number<std::uint32_t>(origin.tag);
}

bool has_gtid_domains(const ServerStatus& status) {
    return status.settings->dialect.gtids == GtidKind::Domain;
}

bool share_gtid_kind(const ServerStatus& left, const ServerStatus& right) {
    return left.settings->dialect.gtids == right.settings->dialect.gtids;
}

bool has_gtids(const ServerStatus& status) {
    return has_gtid_domains(status) || status.settings->gtid_mode == "ON";
}

bool assigns_gtids(const ServerStatus& replica, const ChannelStatus& channel, const ServerStatus* source) {
    return channel.assigns_gtids ||
           (source && replica.settings->gtid_mode == "ON" && source->settings->gtid_mode.starts_with("OFF") &&
            channel.receiver == ThreadState::Running && !channel.auto_position);
}

gtid::GtidSet logged_transactions(const ServerStatus& status) {
    return has_gtid_domains(status) ? as_set(status.mariadb_logged) : status.executed;
}

gtid::GtidSet applied_transactions(const ServerStatus& status) {
    return has_gtid_domains(status) ? as_set(status.mariadb_replicated) : status.executed;
}

gtid::GtidSet executed_transactions(const ServerStatus& status) {
    return has_gtid_domains(status) ? logged_transactions(status) | applied_transactions(status)
                                    : status.executed;
}

gtid::GtidSet retrieved_transactions(const ChannelStatus& channel) {
    return channel.retrieved | as_set(channel.mariadb_retrieved);
}

gtid::GtidSet errant_transactions(const Server& server) {
    auto errant = server.errant;
    for (const auto& last : server.mariadb_errant)
        errant.add(as_gtid(last));
    return errant;
}

bool has_errant(const Server& server) {
    return !server.errant.empty() || !server.mariadb_errant.empty();
}

bool has_applied(const ServerStatus& status, const gtid::MariadbGtid& gtid) {
    return status.mariadb_replicated.sequence_in(gtid.domain) >= gtid.sequence;
}

bool has_logged(const ServerStatus& status, const gtid::MariadbGtid& gtid) {
    return std::ranges::any_of(status.mariadb_state.gtids(), [&](const gtid::MariadbGtid& last) {
        return last.domain == gtid.domain && last.server_id == gtid.server_id &&
               last.sequence >= gtid.sequence;
    });
}

std::optional<std::uint64_t> bytes_after(const LogPosition& position, const ServerStatus& status) {
    const auto& end = status.binlog_end;
    if (end.file.empty() || position.file.empty())
        return std::nullopt;
    if (position >= end)
        return 0;
    if (position.file == end.file)
        return end.offset - position.offset;
    const auto& files = status.settings->binlogs;
    const auto first = std::ranges::find(files, position.file, &BinlogFile::name);
    const auto last = std::ranges::find(first, files.end(), end.file, &BinlogFile::name);
    if (last == files.end())
        return std::nullopt;
    std::uint64_t bytes = end.offset;
    for (const auto& file : std::span(first, last))
        bytes += file.size;
    return bytes - std::min(bytes, position.offset);
}

} // namespace relaylens::replication
