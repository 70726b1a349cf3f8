#pragma once

#include "models/findings/checks.h"

namespace relaylens::report {

std::string paint(const std::string& text, replication::CheckResult result, bool colour);
/// Each line printable, indented and ended.
std::string indented(std::string_view text, std::size_t depth = 1);
/// "CRITICAL: " and the first of the worst checks, with a line end.
std::string verdict_line(std::span<const replication::Check> checks, bool colour);

} // namespace relaylens::report
