#include "ui/theme/style.h"

#include "ui/theme/theme.h"

#include <QPainter>
#include <QStyleOption>

namespace relaylens::theme {

using namespace Qt::StringLiterals;

Style::Style() : QProxyStyle(u"Fusion"_s) {}

void Style::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                          const QWidget* widget) const {
    QProxyStyle::drawPrimitive(element, option, painter, widget);
    if (element != PE_IndicatorCheckBox && element != PE_PanelMenu)
        return;
    painter->save();
    painter->setPen(element == PE_PanelMenu          ? with_alpha(colors().muted, 0.6F)
                    : option->state & State_HasFocus ? colors().accent
                                                     : colors().muted);
    painter->setBrush(Qt::NoBrush);
    painter->setRenderHint(QPainter::Antialiasing);
    painter->drawRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5));
    painter->restore();
}

QIcon Style::standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const {
    QIcon usual = QProxyStyle::standardIcon(icon, option, widget);
    if (icon != SP_ArrowBack && icon != SP_ArrowForward && icon != SP_FileDialogToParent)
        return usual;
    QPixmap arrow = usual.pixmap(32);
    QPainter painter(&arrow);
    painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
    painter.fillRect(arrow.rect(), colors().text);
    painter.end();
    return arrow;
}

int Style::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                     QStyleHintReturn* answer) const {
    return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0
                                                       : QProxyStyle::styleHint(hint, option, widget, answer);
}

} // namespace relaylens::theme
