#include "ui/theme/controls.h"

#include "ui/theme/text.h"

#include <QEvent>
#include <QPainter>
#include <QStyle>

namespace relaylens::theme {

Label::Label(const QString& text, Tone tone, QWidget* parent) : QLabel(parent) {
    setTextFormat(Qt::PlainText);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    setText(text);
    setProperty("tone", std::to_underlying(tone));
}

void Label::set_tone(Tone tone) {
    if (property("tone") == std::to_underlying(tone))
        return;
    setProperty("tone", std::to_underlying(tone));
    style()->unpolish(this);
    style()->polish(this);
    update();
}

ElidedLabel::ElidedLabel(const QString& text, Tone tone, QWidget* parent) : Label(text, tone, parent) {
    setTextInteractionFlags(Qt::NoTextInteraction);
}

QSize ElidedLabel::minimumSizeHint() const {
    return {0, Label::minimumSizeHint().height()};
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip)
        setToolTip(sizeHint().width() > width() ? plain_tooltip(text()) : QString());
    return Label::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent* event) {
    if (sizeHint().width() <= width()) {
        Label::paintEvent(event);
        return;
    }
    QPainter(this).drawText(contentsRect(), Qt::AlignVCenter | Qt::TextSingleLine,
                            fontMetrics().elidedText(text(), elision_, contentsRect().width()));
}

QPushButton* button(const QString& text, ButtonKind kind, QWidget* parent) {
    auto* result = new QPushButton(text, parent);
    result->setProperty("kind", std::to_underlying(kind));
    // The focus ring is for the keyboard: a click leaves the focus where the user works.
    result->setFocusPolicy(Qt::TabFocus);
    result->setCheckable(kind == ButtonKind::Tab);
    result->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    if (kind == ButtonKind::Link)
        result->setCursor(Qt::PointingHandCursor);
    return result;
}

} // namespace relaylens::theme
