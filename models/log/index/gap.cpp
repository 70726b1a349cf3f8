#include "models/log/index/gap.h"

#include <fmt/format.h>

namespace relaylens::log {

std::string_view reason_text(Gap::Reason reason) {
    switch (reason) {
    case Gap::Reason::Purged: return "purged by the server";
    case Gap::Reason::Dropped: return "dropped for the quota";
    case Gap::Reason::NoFile: return "not in these files";
    default: return "not fetched";
    }
}

std::string gap_text(const Gap& gap) {
    return fmt::format("{} to {}, {}", place_text(gap.from), place_text(gap.to), reason_text(gap.reason));
}

} // namespace relaylens::log
