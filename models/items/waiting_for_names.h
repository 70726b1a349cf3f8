#pragma once

#include "models/log/browse/outline.h"

#include <mutex>

// Column names may take a server seconds. These keep a transaction readable meanwhile.
namespace relaylens::items {

/// The same transaction, with a note in place of the names that its log lacks.
log::TransactionSource without_waiting(log::TransactionSource source);

/// The same transaction for one job. The wait for a server cannot be interrupted, so of all jobs that share
/// `turn` only one does it, and the others throw Cancelled on `stop` rather than keep a thread each.
log::TransactionSource waiting_in_turn(log::TransactionSource source, std::shared_ptr<std::timed_mutex> turn,
                                       std::stop_token stop);

} // namespace relaylens::items
