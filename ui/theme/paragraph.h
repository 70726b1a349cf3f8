#pragma once

#include "ui/theme/controls.h"

namespace relaylens::theme {

/// A label that wraps at whatever width it is given, and so never makes its parent wider.
Label* paragraph(const QString& text = {}, Tone tone = Tone::Normal);

/// The start of `text`, with an ellipsis if it is longer. A statement or a GTID set can run to megabytes.
QString shortened(const QString& text, qsizetype longest);

} // namespace relaylens::theme
