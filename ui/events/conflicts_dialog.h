#pragma once

#include "models/recovery/script.h"

class QWidget;

namespace relaylens::events {

/// Lists the rows that an undo would overwrite, and asks what to do with them. Returns at once; `chosen` is
/// not called if the user cancels.
void ask_about_conflicts(QWidget* parent, const recovery::ConflictsFound& conflicts,
                         const std::function<void(recovery::Conflicts)>& chosen);

} // namespace relaylens::events
