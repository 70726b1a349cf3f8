#pragma once

#include "models/report/sql/script.h"

class QWidget;

namespace relaylens::events {

/// Lists the rows that an undo would overwrite, and asks what to do with them. Returns at once; `chosen` is
/// not called if the user cancels.
void ask_about_conflicts(QWidget* parent, const report::ConflictsFound& conflicts,
                         const std::function<void(report::Conflicts)>& chosen);

} // namespace relaylens::events
