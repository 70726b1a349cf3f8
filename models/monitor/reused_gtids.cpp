#include "models/monitor/reused_gtids.h"

#include "models/binlog/event_time.h"
#include "models/log/server/binlog_reader.h"
#include "models/log/server/locate.h"
#include "models/platform/io/files.h"
#include "models/platform/io/user.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace relaylens::monitor {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t max_head_bytes = 1 << 20;
constexpr auto min_time_between_scans = 24h;

/// The next transaction that has a GTID of `origin`.
std::optional<TransactionCopy> next_of(const gtid::Uuid& origin, log::BinlogReader& reader) {
    while (const auto* next = reader.next_transaction(max_head_bytes)) {
        const auto* id = std::get_if<gtid::Gtid>(&next->gtid.id);
        if (!id || id->origin.uuid != origin)
            continue;
        TransactionCopy found{
            *id, {next->file, next->position}, next->server_id, next->gtid.original_commit_time,
            {},  reader.file_created()};
        found.began = binlog::header_time(reader.require_event());
        return found;
    }
    return std::nullopt;
}

/// No clock but the source's is involved. An empty transaction that skips an error has the replica's id.
bool is_other(const TransactionCopy& first, const std::optional<TransactionCopy>& copy) {
    if (!copy || copy->gtid != first.gtid || copy->server_id != first.server_id)
        return false;
    if (first.original_commit != WallTime() && copy->original_commit != WallTime())
        return copy->original_commit != first.original_commit;
    return copy->began < std::min(first.began, first.file_created);
}

} // namespace

std::vector<TransactionCopy> first_after_starts(const ComparedServer& source, const std::stop_token& stop) {
    std::vector<TransactionCopy> found;
    const auto read_head = [&](const replication::BinlogFile& file) {
        log::BinlogReader reader(source.connection,
                                 {mysql::LogPosition{file.name, mysql::first_event_offset}}, stop);
        const auto created = reader.file_created();
        if (const auto first = reader.format().created ? next_of(*source.status->uuid, reader) : std::nullopt)
            found.push_back(*first);
        return created;
    };
    const auto& files = source.status->settings->binlogs;
    const auto started = source.status->settings->started - 1s;
    if (files.empty() || read_head(files.front()) >= started)
        return found;
    const auto file = std::partition_point(files.begin() + 1, files.end(), [&](const auto& candidate) {
        return log::creation_time(source.connection, candidate.name, stop) < started;
    });
    if (file != files.end())
        read_head(*file);
    return found;
}

bool has_other_transaction(const ComparedServer& replica, const TransactionCopy& first,
                           const std::stop_token& stop) {
    const auto differs_at = [&](mysql::DumpStart start) {
        log::BinlogReader reader(replica.connection, {std::move(start)}, stop);
        const auto copy = next_of(first.gtid.origin.uuid, reader);
        return is_other(first, copy) ? std::optional(copy->position) : std::nullopt;
    };
    // It holds "same", or where the other transaction is, or nothing if the scan has not finished.
    const auto file = user_folder(UserFolder::Cache) / "gtid-checks" /
                      fmt::format("{} {} {}", replica.status->uuid->text(), first.gtid.text(),
                                  std::max(first.original_commit, first.began).time_since_epoch().count());
    if (const auto kept = read_small_file(file)) {
        // The replica may have been rebuilt, and to read at a position costs it nothing.
        if (mysql::LogPosition at; std::istringstream(*kept) >> at.offset >> at.file)
            return differs_at(at).has_value();
        const auto age = std::chrono::file_clock::now() - std::filesystem::last_write_time(file);
        if (!kept->empty() || age < min_time_between_scans)
            return false;
    }
    create_private_folder(file.parent_path());
    replace_file(file, "");
    const auto other = differs_at(replica.status->executed - gtid::GtidSet(first.gtid));
    replace_file(file, other ? fmt::format("{} {}", other->offset, other->file) : "same");
    return other.has_value();
}

} // namespace relaylens::monitor
