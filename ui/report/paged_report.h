#pragma once

#include <QImage>
#include <QTextDocument>
#include <QTextObjectInterface>

#include <stop_token>

namespace relaylens::report {

/// An HTML report laid out on A4 pages. Any one thread may make and use it.
class PagedReport : public QObject, public QTextObjectInterface {
    Q_OBJECT
    Q_INTERFACES(QTextObjectInterface)

public:
    explicit PagedReport(const QString& html);

    int page_count() const { return document_.pageCount(); }
    QImage page_image(int page, int width);
    /// Throws Cancelled.
    QByteArray pdf(const std::stop_token& stop = {});

private:
    // Qt's text engine cannot read inline SVG, so each figure is an image that these two draw, as vectors.
    QSizeF intrinsicSize(QTextDocument* document, int position, const QTextFormat& format) override;
    void drawObject(QPainter* painter, const QRectF& place, QTextDocument* document, int position,
                    const QTextFormat& format) override;

    void paint(QPainter& painter, int page, int width);

    std::vector<QByteArray> figures_;
    QTextDocument document_;
};

} // namespace relaylens::report
