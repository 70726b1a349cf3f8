#include "ui/theme/paragraph.h"

namespace relaylens::theme {

Label* paragraph(const QString& text, Tone tone) {
    auto* label = new Label(text, tone);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    return label;
}

QString shortened(const QString& text, qsizetype longest) {
    return text.size() > longest ? text.first(longest) + u'…' : text;
}

} // namespace relaylens::theme
