#pragma once

#include "models/report/lag/analysis.h"

namespace relaylens::report {

/// A JSON report is this, then rows with commas between them, then `json_closing`.
std::string json_opening(const LagAnalysis& analysis);
void append_json_row(std::string& text, const history::LagRow& row);
constexpr std::string_view json_closing = "\n  ]\n}\n";

} // namespace relaylens::report
