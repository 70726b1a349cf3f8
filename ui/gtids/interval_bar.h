#pragma once

#include "ui/gtids/coverage.h"

#include <QColor>
#include <QRect>

class QPainter;

namespace relaylens::gtids {

QString name_of(Part part);
void paint_part(QPainter& painter, const QRect& area, Part part);

/// The columns of a bar `width` wide that intervals touch, as first and last column of each run. Takes time
/// for the columns, not for the intervals.
std::vector<std::pair<int, int>> columns_of(std::span<const gtid::Interval> intervals, std::int64_t last,
                                            int width);

/// One server's share of one origin. What is amiss is never too thin to see.
void paint_bar(QPainter& painter, const QRect& area, const Holding& holding, const OriginRange& range);

} // namespace relaylens::gtids
