#pragma once

class QWidget;

namespace relaylens::theme {

/// Moves the focus one stop on or back, through what `root` shows in the order of its layouts. Qt's own order
/// is that of creation, which puts a panel's tools after its body, and a new finding after everything.
void move_focus(QWidget& root, bool forward);

} // namespace relaylens::theme
