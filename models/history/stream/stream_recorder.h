#pragma once

#include "models/history/recorder.h"

#include <thread>

namespace relaylens::log {
class TransactionIndex;
}

namespace relaylens::history {

/// Passes what one stream sees to a recorder, on a thread of its own, for as long as it exists.
class StreamRecorder {
public:
    /// `identity` is that of the streamed server. `recorder` must outlive this.
    StreamRecorder(Recorder& recorder, std::shared_ptr<const log::TransactionIndex> index,
                   std::string identity);

    bool follows(const log::TransactionIndex* index) const { return index == index_; }

private:
    const log::TransactionIndex* index_;
    std::jthread thread_;
};

} // namespace relaylens::history
