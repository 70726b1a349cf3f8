#pragma once

#include "models/history/stream_activity.h"
#include "models/history/tiers.h"

#include <filesystem>

namespace relaylens::history {

/// history.db in the user's data folder.
std::filesystem::path default_file();

enum class RecorderState {
    Opening, ///< It leaves the file alone until there is something to save, or a flush.
    Recording,
    Following, ///< Another program records into the file. This one takes over when that one ends.
    Failing,   ///< Nothing is being saved. It keeps trying.
};

struct RecorderStatus {
    RecorderState state = RecorderState::Opening;
    std::string problem;     ///< Cause and remedy, while Following or Failing; else what was left out.
    std::uint64_t bytes = 0; ///< The size of the history on disk.
    std::uint64_t saved = 0; ///< Snapshots.
};

/// Saves snapshots on a thread of its own. Any thread may call it. Trouble with the file shows in `status`.
class Recorder {
public:
    explicit Recorder(std::filesystem::path file, const Retention& retention = {});
    /// Saves what is still waiting.
    ~Recorder();

    /// Never waits for the disk, so it suits a monitor::Monitor::Listener.
    void record(const replication::Snapshot& snapshot);
    /// Likewise. It is saved with the next snapshot.
    void record(StreamActivity activity);
    /// For activity that could not be read. The status tells of it from then on.
    void record_omission(std::string_view cause);
    RecorderStatus status() const;
    /// The status after an attempt, made at once, to open the file and to save all that is waiting. It
    /// blocks.
    RecorderStatus flush();

    /// What the file holds, followed by the recent snapshots that could not be saved, so that a live chart
    /// goes on whatever the state. It reads the disk: keep it off the GUI thread.
    /// Throws Cancelled, and Error if the file is unreadable in a way that `status` does not report.
    Chart chart(const ChartQuery& query, const std::stop_token& stop = {}) const;

private:
    class Worker;
    std::unique_ptr<Worker> worker_;
};

} // namespace relaylens::history
