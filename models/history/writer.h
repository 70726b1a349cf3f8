#pragma once

#include "models/history/stream_activity.h"
#include "models/history/tiers.h"

#include <filesystem>
#include <span>

namespace relaylens::history {

/// The one writer of a history file. It blocks, and throws Error; after that it must be discarded.
class Writer {
public:
    explicit Writer(const std::filesystem::path& file, const Retention& retention = {});
    ~Writer();

    struct Outcome {
        std::size_t saved = 0;
        /// The last poll was left out because its time, and more after it, has already been recorded.
        bool clock_set_back = false;
    };

    /// Saves all of `polls` or none. It leaves out a poll that names no server it can identify, and one
    /// whose time has been recorded already.
    Outcome write(std::span<const PollPtr> polls, std::span<const StreamActivity> activities = {});

    /// The file has been moved or deleted since it was opened.
    bool file_is_gone() const;

private:
    class Session;
    std::unique_ptr<Session> session_;
};

} // namespace relaylens::history
