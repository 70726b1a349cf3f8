#pragma once

#include "models/report/lag/analysis.h"

namespace relaylens::report {

/// One page that needs no other file and runs no script. Apart from its <svg> figures, it keeps to the HTML
/// that Qt's text engine lays out, from which the window makes the preview and the PDF. Throws Cancelled.
std::string html_report(const history::Reader& history, const LagAnalysis& analysis, Zone zone,
                        const std::stop_token& stop = {});

} // namespace relaylens::report
