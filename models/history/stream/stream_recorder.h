#pragma once

#include "models/history/recorder.h"

#include <thread>

namespace relaylens::capture {
class TransactionIndex;
}

namespace relaylens::history {

/// Passes what one stream sees to a recorder, on a thread of its own, for as long as it exists.
class StreamRecorder {
public:
    /// `identity` is that of the streamed server. `recorder` must outlive this.
    StreamRecorder(Recorder& recorder, std::shared_ptr<const capture::TransactionIndex> index,
                   std::string identity);

    bool follows(const capture::TransactionIndex* index) const { return index == index_; }

private:
    const capture::TransactionIndex* index_;
    std::jthread thread_;
};

} // namespace relaylens::history
