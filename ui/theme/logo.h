#pragma once

#include <QIcon>

namespace relaylens::theme {

/// A source and its two replicas.
QIcon logo();

} // namespace relaylens::theme
