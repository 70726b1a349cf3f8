#include "ui/theme/text.h"

namespace relaylens::theme {

using namespace Qt::StringLiterals;

QString plain_tooltip(const QString& text) {
    return text.isEmpty() ? text : u"<p style='white-space: pre-wrap'>%1</p>"_s.arg(text.toHtmlEscaped());
}

QString plain_caption(QString text) {
    return text.replace(u'&', "&&"_L1);
}

} // namespace relaylens::theme
