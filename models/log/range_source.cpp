#include "models/log/place.h"

#include "models/binlog/event_time.h"
#include "models/log/log_name.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::log {
namespace {

/// The first event of a transaction.
struct Start {
    binlog::TransactionId id;
    WallTime time;
};

Start read_start(const binlog::Event& event) {
    const auto gtid = binlog::is_gtid(event.type()) ? binlog::parse_gtid(event) : binlog::GtidEvent();
    return {gtid.id, binlog::transaction_time(event, gtid)};
}

template <typename Kind>
const Kind* as(const std::optional<Place>& place) {
    return place ? std::get_if<Kind>(&*place) : nullptr;
}

bool names(const std::optional<Place>& place, const binlog::TransactionId& id) {
    const auto* gtid = as<gtid::Gtid>(place);
    const auto* mariadb = as<gtid::MariadbGtid>(place);
    return (gtid && id == binlog::TransactionId(*gtid)) || (mariadb && id == binlog::TransactionId(*mariadb));
}

/// Whether `event` says that the GTID at `place` is in an earlier log.
bool lists_as_earlier(const binlog::Event& event, const std::optional<Place>& place) {
    if (const auto* gtid = as<gtid::Gtid>(place); gtid && event.type() == binlog::EventType::PreviousGtids)
        return binlog::parse_previous_gtids(event).contains(*gtid);
    const auto* mariadb = as<gtid::MariadbGtid>(place);
    return mariadb && event.type() == binlog::EventType::MariadbGtidList &&
           std::ranges::any_of(binlog::parse_gtid_list(event), [&](const gtid::MariadbGtid& last) {
               return last.domain == mariadb->domain && last.server_id == mariadb->server_id &&
                      last.sequence >= mariadb->sequence;
           });
}

class RangeSource : public EventSource {
public:
    RangeSource(std::unique_ptr<EventSource> source, Range range, bool starts_at_from)
        : source_(std::move(source)), range_(std::move(range)),
          phase_(range_.from ? Phase::Before : Phase::Within) {
        if (const auto* from = as<FilePosition>(range_.from); from && starts_at_from) {
            file_ = from->file;
            reached_ = from->position;
        }
    }

    bool read(Block& block, const std::stop_token& stop) override {
        if (!held_.bytes.empty()) {
            std::swap(block, held_);
            held_.bytes.clear();
            return true;
        }
        if (failure_)
            std::rethrow_exception(failure_);
        while (phase_ != Phase::After) {
            if (!source_->read(block, stop)) {
                check_ends_came();
                rotated_at_.reset();
                return false;
            }
            if ((phase_ == Phase::Within && !range_.to) || trim(block))
                return true;
            if (failure_)
                std::rethrow_exception(failure_);
        }
        return false;
    }

    bool may_continue() const override { return source_->may_continue(); }

private:
    enum class Phase { Before, Within, After };

    /// Leaves in `block` what is within the range, and returns whether that is anything.
    bool trim(Block& block) {
        enter_file(block.file);
        const bool was_before = phase_ == Phase::Before;
        const auto bytes = block.bytes.view();
        std::size_t first = 0;
        std::size_t end = 0;
        try {
            while (end < bytes.size() && phase_ != Phase::After) {
                if (phase_ == Phase::Before)
                    first = end;
                const auto event = binlog::event_at(bytes.substr(end), block.position + end, format_);
                if (take(event))
                    end += event.bytes.size();
            }
        } catch (const binlog::DecodeError& fault) {
            failure_ = std::make_exception_ptr(binlog::LogFault(file_, block.position + end, fault.what()));
        }
        if (phase_ == Phase::Before || first == end)
            return false;
        if (!was_before) {
            block.bytes.resize(end);
            return true;
        }
        held_.file = block.file;
        held_.position = block.position + first;
        held_.bytes.append(bytes.substr(first, end - first));
        block.position = format_position_;
        block.bytes.clear();
        block.bytes.append(format_event_);
        return true;
    }

    void enter_file(const std::string& file) {
        if (file == file_)
            return;
        if (const auto* from = as<FilePosition>(range_.from); from && phase_ == Phase::Before) {
            if (from->file == file_ && from->position > reached_)
                throw_past_end(*from);
            from_is_behind_ = from_is_behind_ || from->file == file_;
        }
        const auto* to = as<FilePosition>(range_.to);
        to_is_behind_ = to_is_behind_ || (to && to->file == file_);
        if (to && !to_is_behind_ && log_series(file) == log_series(to->file) && log_number(to->file) &&
            log_number(file) > log_number(to->file))
            throw_end_missing();
        file_ = file;
        reached_ = 0;
    }

    /// Returns false for the first event after the range.
    bool take(const binlog::Event& event) {
        if (event.type() == binlog::EventType::FormatDescription) {
            format_ = binlog::parse_format(event.bytes);
            if (phase_ == Phase::Before) {
                if (format_event_.empty())
                    check_log_is_old_enough(binlog::header_time(event));
                format_event_ = event.bytes;
                format_position_ = event.position;
            }
        }
        if (phase_ == Phase::Within && !is_last_ && lists_as_earlier(event, range_.to))
            throw_end_missing();
        // A relay log also has Rotates without a time, which close nothing.
        const bool closes = event.type() == binlog::EventType::Rotate && event.timestamp() != 0;
        rotated_at_ = closes ? std::optional(binlog::header_time(event)) : std::nullopt;
        const auto step = boundaries_.next(event, format_);
        if (step.begins) {
            binlog::verify_checksum(event);
            begin(read_start(event), event.position);
        }
        if (phase_ == Phase::After)
            return false;
        reached_ = event.position + event.bytes.size();

        const auto* from = as<FilePosition>(range_.from);
        if (phase_ == Phase::Before && from && from->file == file_ && from->position < reached_ &&
            (step.ends || boundaries_.inside()))
            throw Error(fmt::format("{} is inside a transaction. Start where that does, at {}.",
                                    place_text(*from), place_text(transaction_start_)));
        const auto* to = as<FilePosition>(range_.to);
        const bool at_to = is_last_ || (to && to->file == file_ && reached_ >= to->position);
        if (at_to && !boundaries_.inside() && phase_ == Phase::Within)
            phase_ = Phase::After;
        return true;
    }

    void begin(const Start& start, std::uint64_t position) {
        transaction_start_ = {file_, position};
        const auto is_at = [&](const FilePosition* place) {
            return place && place->file == file_ && position >= place->position;
        };
        const auto* from_time = as<WallTime>(range_.from);
        if (phase_ == Phase::Before &&
            (from_is_behind_ || is_at(as<FilePosition>(range_.from)) || names(range_.from, start.id) ||
             (from_time && start.time >= *from_time)))
            phase_ = Phase::Within;

        const auto* to_time = as<WallTime>(range_.to);
        const bool beyond = to_is_behind_ || is_at(as<FilePosition>(range_.to)) ||
                            (to_time && start.time > *to_time) || (is_last_ && !names(range_.to, start.id));
        is_last_ = names(range_.to, start.id);
        if (phase_ == Phase::Before && (beyond || is_last_))
            throw Error(fmt::format("The log reaches the end, {}, before the start, {}.",
                                    place_text(*range_.to), place_text(*range_.from)));
        if (beyond)
            phase_ = Phase::After;
    }

    void check_log_is_old_enough(WallTime begun) const {
        const auto* from = as<WallTime>(range_.from);
        if (!from || *from >= begun)
            return;
        if (log_number(file_) != 1)
            range_.report_gap(
                fmt::format("The oldest log, {}, begins at {}, after --from. Earlier changes are "
                            "missing. To read what there is, start at that time.",
                            file_, format_iso(begun)));
        else if (range_.on_note)
            range_.on_note(fmt::format("The server began its binlog at {}, after --from. Earlier changes are "
                                       "missing, if there were any.",
                                       format_iso(begun)));
    }

    void check_ends_came() const {
        if (phase_ == Phase::Before && !as<WallTime>(range_.from) && !from_is_behind_) {
            const auto* from = as<FilePosition>(range_.from);
            if (!from || from->file != file_)
                throw Error(fmt::format("The start, {}, is not in the logs read.", place_text(*range_.from)));
            if (from->position > reached_)
                throw_past_end(*from);
        }
        const auto* to = as<FilePosition>(range_.to);
        if (range_.to && !as<WallTime>(range_.to) && !is_last_ && !to_is_behind_ &&
            !(to && to->file == file_))
            throw_end_missing();
        if (const auto* time = as<WallTime>(range_.to); time && rotated_at_ && *rotated_at_ <= *time)
            range_.report_gap(
                fmt::format("The last log, {}, ends at {}, before --to. Later changes are missing. To "
                            "read what there is, leave out --to.",
                            file_, format_iso(*rotated_at_)));
    }

    [[noreturn]] void throw_end_missing() const {
        throw Error(fmt::format("The end, {}, is not in the logs read.", place_text(*range_.to)));
    }

    [[noreturn]] void throw_past_end(const FilePosition& place) const {
        throw Error(
            fmt::format("{} is past the end of that file, which is at {}.", place_text(place), reached_));
    }

    std::unique_ptr<EventSource> source_;
    Range range_;
    Phase phase_;
    binlog::Boundaries boundaries_;
    binlog::Format format_;
    /// The last one before the range, which must be passed on.
    std::string format_event_;
    std::uint64_t format_position_ = 0;
    Block held_;
    std::exception_ptr failure_;

    std::string file_;
    std::uint64_t reached_ = 0;
    FilePosition transaction_start_;
    /// Set if the latest event closed its file.
    std::optional<WallTime> rotated_at_;
    /// Whether the file that the place names has been left.
    bool from_is_behind_ = false;
    bool to_is_behind_ = false;
    /// Whether the latest transaction is the one that `to` names.
    bool is_last_ = false;
};

} // namespace

std::unique_ptr<EventSource> restrict_to(std::unique_ptr<EventSource> source, Range range,
                                         bool starts_at_from) {
    if (!range.from && !range.to)
        return source;
    return std::make_unique<RangeSource>(std::move(source), std::move(range), starts_at_from);
}

} // namespace relaylens::log
