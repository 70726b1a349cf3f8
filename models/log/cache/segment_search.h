#pragma once

#include "models/log/cache/segment.h"
#include "models/log/place.h"

namespace relaylens::log {

/// The one of `segments` that most likely has `place`, judged by the first transaction of each. This finds
/// a place long before a large cache is indexed.
std::optional<Segment> likeliest_segment(const std::vector<Segment>& segments, const Place& place);

} // namespace relaylens::log
