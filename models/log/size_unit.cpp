#include "models/log/size_unit.h"

#include "models/base/text.h"

#include <cmath>

namespace relaylens::log {

std::optional<double> size_unit(std::string_view text) {
    const auto unit = lowercase(text);
    if (unit.empty() || unit == "b" || unit == "bytes")
        return 1;
    const auto power = std::string_view("kmgt").find(unit[0]);
    const auto suffix = std::string_view(unit).substr(1);
    if (power == std::string_view::npos || !(suffix.empty() || suffix == "b" || suffix == "ib"))
        return std::nullopt;
    return std::pow(1024.0, static_cast<double>(power + 1));
}

} // namespace relaylens::log
