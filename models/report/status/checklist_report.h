#pragma once

#include "models/findings/readiness/checklist.h"

// A readiness checklist, for people and for programs. Each text ends with a line end.
namespace relaylens::report {

/// The first line is the verdict, as Nagios shows it.
std::string checklist_table(const readiness::Checklist& checklist, bool colour);
/// One line.
std::string checklist_json(const readiness::Checklist& checklist);

} // namespace relaylens::report
