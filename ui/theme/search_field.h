#pragma once

#include <QLineEdit>

namespace relaylens::theme {

/// For the header of a card. `prompt` is also its accessible name.
QLineEdit* search_field(const QString& prompt);

} // namespace relaylens::theme
