#include "ui/theme/logo.h"

#include <QPainter>
#include <QPainterPath>

namespace relaylens::theme {

QIcon logo() {
    constexpr int size = 256;
    constexpr double grid = 16;
    QPixmap picture(size, size);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(size / grid, size / grid);
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(0x1f5ee0));
    painter.drawRoundedRect(QRectF(0, 0, grid, grid), 3.5, 3.5);

    const QPointF source(4, 8);
    painter.setBrush(Qt::white);
    painter.drawEllipse(source, 1.9, 1.9);
    for (const QPointF replica : {QPointF(12, 4.6), QPointF(12, 11.4)}) {
        QPainterPath link(source);
        link.cubicTo(source + QPointF(5, 0), replica - QPointF(5, 0), replica);
        painter.strokePath(link, QPen(Qt::white, 0.9));
        painter.drawEllipse(replica, 1.6, 1.6);
    }
    painter.end();
    return picture;
}

} // namespace relaylens::theme
