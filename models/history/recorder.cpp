#include "models/history/recorder.h"

#include "models/history/history_file.h"
#include "models/history/poll_maker.h"
#include "models/history/reader.h"
#include "models/history/writer.h"
#include "models/platform/io/user.h"

#include <fmt/format.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace relaylens::history {

std::filesystem::path default_file() {
    return user_folder(UserFolder::Data) / "history.db";
}

class Recorder::Worker {
public:
    Worker(std::filesystem::path file, const Retention& retention)
        : file_(std::move(file)), retention_(retention) {}

    void record(const replication::Snapshot& snapshot) {
        const std::scoped_lock lock(mutex_);
        try {
            auto poll = std::make_shared<const Poll>(poll_maker_.make(snapshot));
            unmade_poll_.clear();
            if (poll->servers.empty())
                return;
            waiting_.push_back(std::move(poll));
        } catch (const std::exception& failure) {
            unmade_poll_ = fmt::format("Polls cannot be recorded: {}", failure.what());
            return;
        }
        const auto parts = waiting_.back()->servers.size() + waiting_.back()->findings.size();
        while (waiting_.size() > std::min(max_waiting_polls, max_waiting_parts / parts + 1))
            waiting_.pop_front();
        changed_.notify_all();
    }

    void record(StreamActivity activity) {
        const std::scoped_lock lock(mutex_);
        if (activities_.size() < max_waiting_activities)
            activities_.push_back(std::move(activity));
    }

    void record_omission(std::string_view cause) {
        const std::scoped_lock lock(mutex_);
        omission_ = fmt::format("History lacks a part of the stream's activity: {}", cause);
    }

    RecorderStatus status() const {
        const std::scoped_lock lock(mutex_);
        return whole_status();
    }

    RecorderStatus flush() {
        std::unique_lock lock(mutex_);
        const auto ticket = ++flushes_asked_;
        changed_.notify_all();
        changed_.wait(lock, [&] { return flushes_done_ >= ticket; });
        return whole_status();
    }

    Chart chart(const ChartQuery& query, const std::stop_token& stop) const {
        // Taken before the file is read, so that a poll saved in between is in both rather than in neither.
        std::unique_lock lock(mutex_);
        const auto waiting = waiting_;
        const auto state = status_.state;
        lock.unlock();

        ChartBuilder builder(query);
        try {
            Reader(file_).add_to_chart(builder, query, stop);
        } catch (const Error&) {
            if (state == RecorderState::Recording || state == RecorderState::Following)
                throw;
        }
        for (const auto& poll : waiting)
            builder.add(*poll);
        return std::move(builder).finish();
    }

private:
    static constexpr std::size_t max_waiting_polls = 3600;
    static constexpr std::size_t max_waiting_parts = 100'000; ///< Servers and findings: about 80 MB.
    static constexpr std::size_t max_waiting_activities = 100;
    static constexpr auto retry_interval = std::chrono::seconds(5);

    /// The caller holds the lock.
    RecorderStatus whole_status() const {
        RecorderStatus status = status_;
        if (!unmade_poll_.empty()) {
            status.state = RecorderState::Failing;
            status.problem = unmade_poll_;
        } else if (status.problem.empty()) {
            status.problem = omission_;
        }
        return status;
    }

    void run(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        for (bool last_round = false; !last_round;) {
            last_round = stop.stop_requested();
            const auto flushes = flushes_asked_;
            const std::vector polls(waiting_.begin(), waiting_.end());
            const auto activities = activities_;
            RecorderStatus status = status_;
            lock.unlock();
            // A window that only looks at a history must not change it, nor keep a recorder out.
            if (status.state != RecorderState::Opening || !polls.empty() || flushes > 0)
                save(polls, activities, status);
            status.bytes = size_on_disk(file_);
            lock.lock();

            if (writer_ && !polls.empty()) {
                const auto last_saved = std::ranges::find(waiting_, polls.back());
                if (last_saved != waiting_.end())
                    waiting_.erase(waiting_.begin(), last_saved + 1);
            }
            if (writer_)
                activities_.erase(activities_.begin(), activities_.begin() + std::ssize(activities));
            status_ = std::move(status);
            flushes_done_ = flushes;
            changed_.notify_all();
            changed_.wait_for(lock, stop, retry_interval, [&] {
                return flushes_asked_ > flushes_done_ ||
                       ((writer_ || status_.state == RecorderState::Opening) && !waiting_.empty());
            });
        }
    }

    /// Leaves `writer_` empty if `polls` must be tried again.
    void save(std::span<const PollPtr> polls, std::span<const StreamActivity> activities,
              RecorderStatus& status) {
        const auto fail = [&](RecorderState state, std::string problem) {
            writer_.reset();
            status.state = state;
            status.problem = std::move(problem);
        };
        if (unfit_since_ == last_change())
            return;
        try {
            if (!writer_ || writer_->file_is_gone()) {
                writer_.reset();
                writer_.emplace(file_, retention_);
                clock_set_back_ = false;
            }
            if (!polls.empty() || !activities.empty()) {
                const auto outcome = writer_->write(polls, activities);
                status.saved += outcome.saved;
                clock_set_back_ = outcome.clock_set_back || (clock_set_back_ && outcome.saved == 0);
            }
            status.state = clock_set_back_ ? RecorderState::Failing : RecorderState::Recording;
            status.problem = clock_set_back_
                                 ? fmt::format("The clock has been set back to a time that {} already holds. "
                                               "Recording resumes once that time has passed",
                                               file_.string())
                                 : "";
        } catch (const FileTaken& taken) {
            fail(RecorderState::Following, taken.what());
        } catch (const FileUnfit& unfit) {
            fail(RecorderState::Failing, unfit.what());
            unfit_since_ = last_change();
        } catch (const std::exception& failure) {
            fail(RecorderState::Failing, failure.what());
        }
    }

    std::filesystem::file_time_type last_change() const {
        std::error_code missing;
        return std::filesystem::last_write_time(file_, missing);
    }

    const std::filesystem::path file_;
    const Retention retention_;

    // Only the thread uses these.
    std::optional<Writer> writer_;
    bool clock_set_back_ = false;
    /// An unfit file is not touched again until somebody replaces or changes it.
    std::optional<std::filesystem::file_time_type> unfit_since_;

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<PollPtr> waiting_;
    std::vector<StreamActivity> activities_;
    PollMaker poll_maker_;
    std::string unmade_poll_; ///< Why the last snapshot was dropped.
    std::string omission_;
    RecorderStatus status_;
    std::uint64_t flushes_asked_ = 0;
    std::uint64_t flushes_done_ = 0;

    std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

Recorder::Recorder(std::filesystem::path file, const Retention& retention)
    : worker_(std::make_unique<Worker>(std::move(file), retention)) {}

Recorder::~Recorder() = default;

void Recorder::record(const replication::Snapshot& snapshot) {
    worker_->record(snapshot);
}

void Recorder::record(StreamActivity activity) {
    worker_->record(std::move(activity));
}

void Recorder::record_omission(std::string_view cause) {
    worker_->record_omission(cause);
}

RecorderStatus Recorder::status() const {
    return worker_->status();
}

RecorderStatus Recorder::flush() {
    return worker_->flush();
}

Chart Recorder::chart(const ChartQuery& query, const std::stop_token& stop) const {
    return worker_->chart(query, stop);
}

} // namespace relaylens::history
