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

std::filesystem::path kept_answer(const ComparedServer& replica, std::string_view question) {
    return (replica.cache.empty() ? user_folder(UserFolder::Cache) : replica.cache) / "gtid-checks" /
           fmt::format("{} {}", replica.status->uuid->text(), question);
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
    const auto& source = first.gtid.origin.uuid;
    // It is empty until the scan has finished.
    const auto scanned = kept_answer(
        replica, fmt::format("{} {}", first.gtid.text(),
                             std::max(first.original_commit, first.began).time_since_epoch().count()));
    if (const auto kept = read_small_file(scanned)) {
        const auto age = std::chrono::file_clock::now() - std::filesystem::last_write_time(scanned);
        if (!kept->empty() || age < min_time_between_scans)
            return false;
    }
    create_private_folder(scanned.parent_path());
    replace_file(scanned, "");
    log::BinlogReader reader(replica.connection, {replica.status->executed - gtid::GtidSet(first.gtid)},
                             stop);
    const auto copy = next_of(source, reader);
    const bool differs = is_other(first, copy);
    if (differs)
        replace_file(kept_answer(replica, source.text()),
                     fmt::format("{} {} {}", first.gtid.number, copy->file_created.time_since_epoch().count(),
                                 copy->position.file));
    replace_file(scanned, "done");
    return differs;
}

std::optional<gtid::Gtid> proven_reuse(const ComparedServer& replica, const gtid::Uuid& source,
                                       const std::stop_token& stop) {
    const auto file = kept_answer(replica, source.text());
    gtid::Gtid reused{{source}};
    std::int64_t created = 0;
    std::string binlog;
    if (!(std::istringstream(read_small_file(file).value_or("")) >> reused.number >> created >> binlog))
        return std::nullopt;
    // A purge leaves the binlog's numbers going on. A rebuild starts them anew.
    const auto& files = replica.status->settings->binlogs;
    if (files.empty() || mysql::LogPosition{binlog, 0} < mysql::LogPosition{files.front().name, 0})
        return reused;
    if (std::ranges::contains(files, binlog, &replication::BinlogFile::name) &&
        log::creation_time(replica.connection, binlog, stop) == WallTime(Duration(created)))
        return reused;
    std::filesystem::remove(file);
    return std::nullopt;
}

} // namespace relaylens::monitor
