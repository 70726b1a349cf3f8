#pragma once

#include "ui/theme/paragraph.h"

#include <QScrollArea>

namespace relaylens::readiness {

/// Its text stays at the top when it has room to spare.
inline theme::Label* top_paragraph(const QString& text = {}, theme::Tone tone = theme::Tone::Normal) {
    auto* label = theme::paragraph(text, tone);
    label->setAlignment(Qt::AlignTop);
    return label;
}

/// Lets `content` be as tall as it needs, on the background of what is behind it.
inline QScrollArea* scrolling(QWidget* content) {
    auto* area = new QScrollArea;
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setWidget(content);
    content->setAutoFillBackground(false);
    area->viewport()->setAutoFillBackground(false);
    return area;
}

} // namespace relaylens::readiness
