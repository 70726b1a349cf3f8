#pragma once

#include "models/log/browse/node_detail.h"

#include <QAbstractScrollArea>

namespace relaylens::events {

/// Bytes in hexadecimal, and as text where there is room. It knows only offsets and lengths.
class BytesView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit BytesView(QWidget* parent = nullptr);

    void set_bytes(log::ShownBytes bytes);
    /// Also scrolls to it.
    void highlight(log::ByteRange range);
    /// The highlighted bytes, or all if none is, as "a1 b2".
    QString highlighted_hex() const;
    /// In the viewport.
    QRect rect_of_byte(std::uint64_t offset) const;

Q_SIGNALS:
    void byte_clicked(std::uint64_t offset);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    /// In characters from the left edge.
    struct Layout {
        int per_line = 8;
        int hex_start = 0;
        int text_start = 0;
        bool has_text = false;
    };

    Layout line_layout() const;
    qreal character_width() const;
    int visible_lines() const;
    log::ByteRange visible_bytes() const;
    QRectF cell(std::uint64_t offset, int start, int stride, int characters) const;
    void update_scroll_range();

    log::ShownBytes shown_;
};

} // namespace relaylens::events
