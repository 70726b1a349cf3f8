#pragma once

#include "models/log/browse/timeline.h"

class QPainter;
class QRectF;

namespace relaylens::events {

class TransactionList;

/// From the transaction before each gap to the one after it.
std::vector<log::TimeRange> gap_times(const log::TransactionIndex& index);

/// Hatches the gaps over `plot`, which spans `shown`.
void paint_gaps(QPainter& painter, const QRectF& plot, const log::TimeRange& shown,
                const std::vector<log::TimeRange>& gaps);
/// Draws a broken line between two rows in sight if transactions are missing between them.
void paint_gaps(const TransactionList& list);

} // namespace relaylens::events
