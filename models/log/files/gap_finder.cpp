#include "models/log/files/gap_finder.h"

#include "models/log/files/log_file.h"
#include "models/log/log_name.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::log {

using binlog::EventType;

std::optional<std::string> GapFinder::add(const Block& block) {
    bool found = false;
    try {
        if (block.position == LogFile::first_position) {
            begin_log(block);
            found = skips_numbers();
        }
        // A relay log has its source's events, from wherever the replica asked for them.
        if (current_ && !current_->format.relay_log) {
            for (binlog::Bytes rest = block.bytes.view(); !rest.empty();) {
                const auto event = binlog::event_at(rest, 0, current_->format);
                found |= shows_gap(event);
                rest.remove_prefix(event.bytes.size());
            }
        }
    } catch (const binlog::DecodeError&) {
        current_.reset(); // The decoder reports it, in its place.
        return std::nullopt;
    }
    if (!found)
        return std::nullopt;
    const std::string before = std::exchange(previous_, {})->name;
    return before == current_->name
               ? fmt::format("What was logged between two of the logs in {} is missing.",
                             before == "-" ? "standard input" : before)
               : fmt::format("What was logged between {} and {} is missing.", before, current_->name);
}

void GapFinder::begin_log(const Block& block) {
    const auto first = binlog::event_at(block.bytes.view(), 0, {});
    previous_ = std::exchange(current_, Log{.name = block.file,
                                            .number = log_number(block.file),
                                            .server_id = first.server_id(),
                                            .format = binlog::parse_format(first.bytes)});
    if (previous_ && (previous_->server_id != current_->server_id ||
                      previous_->format.relay_log != current_->format.relay_log))
        previous_.reset();
}

bool GapFinder::shows_gap(const binlog::Event& event) {
    Log& log = *current_;
    const EventType type = event.type();
    log.closed = type == EventType::Rotate || type == EventType::Stop;
    if (binlog::is_gtid(type)) {
        add_gtid(binlog::parse_gtid(event).id);
    } else if (type == EventType::Rotate) {
        binlog::verify_checksum(event);
        // Only here does a log say what its number is.
        if (const auto next = log_number(binlog::parse_rotate(event).file))
            log.number = *next - 1;
        return skips_numbers();
    } else if (type == EventType::PreviousGtids || type == EventType::MariadbGtidList) {
        binlog::verify_checksum(event);
        if (type == EventType::PreviousGtids)
            log.gtids = binlog::parse_previous_gtids(event);
        else
            std::ranges::for_each(binlog::parse_gtid_list(event), [&](const auto& last) { add_gtid(last); });
        return !std::exchange(log.has_gtid_list, true) && skips_transactions();
    }
    return false;
}

void GapFinder::add_gtid(const binlog::TransactionId& id) {
    if (const auto* mysql = std::get_if<gtid::Gtid>(&id)) {
        current_->gtids.add(*mysql);
    } else if (const auto* mariadb = std::get_if<gtid::MariadbGtid>(&id)) {
        std::uint64_t& highest = current_->sequences[mariadb->domain];
        highest = std::max(highest, mariadb->sequence);
    }
}

bool GapFinder::skips_numbers() const {
    return previous_ && previous_->number && current_->number > *previous_->number + 1;
}

bool GapFinder::skips_transactions() const {
    if (!previous_ || !previous_->has_gtid_list)
        return false;
    const Log &before = *previous_, &log = *current_;
    // Setting gtid_purged adds GTIDs that were never logged.
    if (before.closed && before.number && log.number == *before.number + 1)
        return false;
    const bool has_all_gtids =
        before.gtids.contains(log.gtids) && std::ranges::all_of(log.sequences, [&](const auto& last) {
            const auto own = before.sequences.find(last.first);
            return own != before.sequences.end() && own->second >= last.second;
        });
    // Only a crash leaves a log without its last event, and the next is then the first since a start.
    const bool gtids_tell = !log.gtids.empty() || !log.sequences.empty();
    return !has_all_gtids || (!gtids_tell && !before.closed && log.format.created == 0);
}

} // namespace relaylens::log
