#pragma once

#include "models/findings/readiness/rule.h"

namespace relaylens::readiness {

/// Why the channel's relay log must not be discarded, as changing a stopped channel does; empty if it may.
std::string relay_log_hazard(const Subject& subject);
/// Why switching the channel to auto-positioning would repeat or miss transactions; empty if it is safe.
std::string auto_position_hazard(const Subject& subject);

} // namespace relaylens::readiness
