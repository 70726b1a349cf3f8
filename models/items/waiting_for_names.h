#pragma once

#include "models/capture/browse/outline.h"

#include <mutex>

// Column names may take a server seconds. These keep a transaction readable meanwhile.
namespace relaylens::items {

/// The same transaction, with a note in place of the names that its log lacks.
capture::TransactionSource without_waiting(capture::TransactionSource source);

/// The same transaction for one job. The wait for a server cannot be interrupted, so of all jobs that share
/// `turn` only one does it, and the others throw Cancelled on `stop` rather than keep a thread each.
capture::TransactionSource waiting_in_turn(capture::TransactionSource source,
                                           std::shared_ptr<std::timed_mutex> turn, std::stop_token stop);

} // namespace relaylens::items
