#include "ui/theme/logo.h"

#include "models/resources/resources.h"

#include <QPainter>
#include <QSvgRenderer>

namespace relaylens::theme {

QIcon logo() {
    QSvgRenderer svg(QByteArrayView(resources::relaylens_svg).toByteArray());
    QPixmap picture(svg.defaultSize());
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    svg.render(&painter);
    painter.end();
    return picture;
}

} // namespace relaylens::theme
