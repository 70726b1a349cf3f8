#pragma once

#include <QString>

#include <string_view>

namespace relaylens::theme {

/// From UTF-8.
inline QString qt(std::string_view text) {
    return QString::fromUtf8(text);
}

/// A tooltip that shows `text` as it is, wrapped. Qt would take a bare one for HTML if it looked like it.
QString plain_tooltip(const QString& text);

/// Lets a wrapping label break inside long words, such as GTIDs. Not for text that is to be copied.
QString breakable(const QString& text);

/// For buttons and menu entries, where an ampersand would mark a shortcut.
QString plain_caption(QString text);

} // namespace relaylens::theme
