#pragma once

#include <QByteArray>
#include <QWidgetList>

namespace relaylens::theme {

enum class PictureFormat { Png, Svg };

/// The widgets as they are shown, one below the other.
QByteArray picture_of(const QWidgetList& widgets, PictureFormat format);

} // namespace relaylens::theme
