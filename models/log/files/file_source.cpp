#include "models/log/files/file_source.h"

#include "models/binlog/event_time.h"
#include "models/log/files/gap_finder.h"
#include "models/log/files/input_stream.h"
#include "models/log/files/locate_in_files.h"
#include "models/log/files/log_file.h"
#include "models/log/files/log_folder.h"
#include "models/log/files/sequential_source.h"
#include "models/log/log_framing.h"
#include "models/log/log_name.h"

#include <fmt/format.h>

#include <deque>

namespace relaylens::log {
namespace {

/// One file, to its end. A followed file ends once the server has begun the next.
class SingleFileSource : public EventSource {
public:
    SingleFileSource(const std::filesystem::path& path, bool is_last, bool follow)
        : file_(path), is_last_(is_last), follow_(follow) {}

    bool read(Block& block, const std::stop_token& stop) override {
        constexpr std::chrono::milliseconds poll_period(50);
        for (;;) {
            if (read_block(block))
                return true;
            // The server finishes this file before it begins the next, so look once more afterwards.
            const bool has_successor = follow_ && successor();
            if (has_successor && read_block(block))
                return true;
            if (!follow_ || has_successor) {
                file_.require_sound_end(position_, is_last_ && !has_successor);
                return false;
            }
            if (file_.deleted() && !successor())
                throw Error(file_.path().native() +
                            " was deleted while it was being followed, and no log comes after it.");
            // Any tail may yet be completed: `mysqlbinlog --raw` writes its copy without the in-use flag.
            if (file_.compressed() || (position_ > LogFile::first_position && file_.size() < position_))
                file_.require_sound_end(position_, true);
            if (!sleep_for(poll_period, stop))
                throw Cancelled();
        }
    }

    bool may_continue() const override {
        Block last;
        const auto format = file_.format();
        file_.read(last_block_position_, last);
        return format && may_be_growing(*format, last.bytes.view());
    }

private:
    bool read_block(Block& block) {
        if (!file_.read(position_, block))
            return false;
        last_block_position_ = std::exchange(position_, position_ + block.bytes.size());
        return true;
    }

    bool successor() const {
        const auto next = next_log_path(file_.path());
        return next && find_log(*next);
    }

    LogFile file_;
    bool is_last_;
    bool follow_;
    std::uint64_t position_ = LogFile::first_position;
    std::uint64_t last_block_position_ = LogFile::first_position;
};

class FileListSource : public EventSource {
public:
    /// `absent_next` is a log that is known to come after them.
    FileListSource(std::deque<std::filesystem::path> logs, Range range, bool follow,
                   std::optional<std::string> absent_next)
        : logs_(std::move(logs)), range_(std::move(range)), follow_(follow),
          absent_next_(std::move(absent_next)) {
        open_next();
    }

    bool read(Block& block, const std::stop_token& stop) override {
        while (!source_->read(block, stop)) {
            if (logs_.empty()) {
                if (const auto last = std::exchange(last_event_, {}))
                    check_end(*last);
                return false;
            }
            open_next();
        }
        if (logs_.empty())
            remember_last_event(block);
        if (const auto gap = may_have_gaps_ ? gaps_.add(block) : std::nullopt)
            range_.report_gap(*gap);
        return true;
    }

    bool may_continue() const override { return source_->may_continue(); }

private:
    struct LastEvent {
        std::string file;
        binlog::EventType type{};
        WallTime time;
    };

    void remember_last_event(const Block& block) {
        binlog::Bytes rest = block.bytes.view();
        for (std::size_t size = 0; (size = binlog::announced_size(rest)) != 0 && size < rest.size();)
            rest.remove_prefix(size);
        const binlog::Event last{rest};
        last_event_ = {block.file, last.type(), binlog::header_time(last)};
    }

    void check_end(const LastEvent& last) const {
        const bool rotated = last.type == binlog::EventType::Rotate;
        if (!rotated && last.type != binlog::EventType::Stop && range_.on_note && !may_continue())
            range_.on_note(
                fmt::format("{} has no closing event and is not marked as in use, so it was cut off or "
                            "copied before its end. Later changes may be missing.",
                            last.file));
        // Of any other end that never came, restrict_to tells.
        const auto* to = range_.to ? std::get_if<WallTime>(&*range_.to) : nullptr;
        if (absent_next_ && (!range_.to || (to && !rotated && last.time <= *to)))
            range_.report_gap(
                fmt::format("The folder's index lists {}, which is not there. Later changes are "
                            "missing. To read what there is, name the files.",
                            *absent_next_));
    }

    void open_next() {
        const auto path = find_log(logs_.front()).value_or(logs_.front());
        logs_.pop_front();
        const bool follow = follow_ && logs_.empty();
        const bool sequential = is_pipe(path) || (!follow && is_compressed(path));
        may_have_gaps_ |= sequential || !logs_.empty();
        if (sequential) {
            source_ = open_sequential(path, logs_.empty());
            return;
        }
        source_ = std::make_unique<SingleFileSource>(path, logs_.empty(), follow);
        if (const auto next = next_log_path(path); next && follow)
            logs_.push_back(*next);
    }

    std::deque<std::filesystem::path> logs_;
    Range range_;
    bool follow_;
    std::optional<std::string> absent_next_;
    std::optional<LastEvent> last_event_;
    std::unique_ptr<EventSource> source_;
    GapFinder gaps_;
    bool may_have_gaps_ = false;
};

} // namespace

std::unique_ptr<EventSource> open_files(const std::vector<std::filesystem::path>& paths, const Range& range,
                                        bool follow) {
    const auto logs = list_logs(paths);
    if (logs.empty())
        throw UsageError("Name a log to read.");
    const auto absent = [](const std::filesystem::path& named, const std::filesystem::path& log, Side side) {
        std::error_code unknown;
        return named != "-" && is_directory(named, unknown) ? absent_neighbour(log, side) : std::nullopt;
    };
    // A start that lies before the first log fails by itself.
    if (const auto earlier = range.from ? std::nullopt : absent(paths.front(), logs.front(), Side::Before))
        range.report_gap(fmt::format("The folder's index lists {}, which is not there. Earlier changes are "
                                     "missing. To read what there is, give --from {}:4.",
                                     *earlier, log_name(logs.front())));
    const auto unread = std::span(logs).subspan(range.from ? locate(logs, *range.from) : 0);
    std::deque wanted(unread.begin(), unread.end());
    return restrict_to(std::make_unique<FileListSource>(std::move(wanted), range, follow,
                                                        absent(paths.back(), logs.back(), Side::After)),
                       range);
}

} // namespace relaylens::log
