#pragma once

#include "models/capture/cache/segment.h"
#include "models/capture/place.h"

namespace relaylens::capture {

/// The one of `segments` that most likely has `place`, judged by the first transaction of each. This finds
/// a place long before a large cache is indexed.
std::optional<Segment> likeliest_segment(const std::vector<Segment>& segments, const Place& place);

} // namespace relaylens::capture
