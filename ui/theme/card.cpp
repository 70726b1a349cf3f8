#include "ui/theme/card.h"

#include "ui/theme/controls.h"

#include <QApplication>
#include <QBoxLayout>
#include <QButtonGroup>
#include <QPainter>
#include <QSplitter>

namespace relaylens::theme {

Card::Card(const QString& title, QWidget* parent)
    : QFrame(parent), title_(new ElidedLabel), subtitle_(new ElidedLabel({}, Tone::Muted)) {
    title_->setFont(theme::font(1, QFont::DemiBold));
    title_->cut_in_the_middle();

    auto* header = new QFrame;
    header->setObjectName("cardHeader");
    header->setFixedHeight(row_height() + 14);
    header_ = new QHBoxLayout(header);
    header_->setContentsMargins(padding, 0, padding, 0);
    header_->setSpacing(6);
    header_->addWidget(title_);
    // It gets what the title and the tools leave.
    header_->addWidget(subtitle_, 1000);
    spacer_index_ = header_->count();
    header_->addStretch(1);

    body_ = new QVBoxLayout(this);
    // Square bodies stop short of the round corners.
    body_->setContentsMargins(0, 0, 0, corner_radius - 2);
    body_->setSpacing(0);
    body_->addWidget(header);

    set_title(title);
    set_subtitle({});
    connect(qApp, &QApplication::focusChanged, this, [this](const QWidget* before, const QWidget* now) {
        if (isAncestorOf(before) || isAncestorOf(now))
            update();
    });
}

void Card::paintEvent(QPaintEvent* event) {
    QFrame::paintEvent(event);
    // Tables, graphs and charts have no frame of their own to show where Tab has led.
    const QWidget* focus = QApplication::focusWidget();
    if (!window()->testAttribute(Qt::WA_KeyboardFocusChange) || !isAncestorOf(focus) ||
        focus->inherits("QAbstractButton") || focus->inherits("QLineEdit"))
        return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colors().accent);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), corner_radius, corner_radius);
}

void Card::set_title(const QString& title) {
    title_->setText(title);
    title_->setVisible(!title.isEmpty());
    setAccessibleName(title);
}

void Card::set_subtitle(const QString& subtitle) {
    subtitle_->setText(subtitle);
    subtitle_->setVisible(!subtitle.isEmpty());
}

void Card::add_tool(QWidget* tool, int stretch) {
    if (stretch > 0)
        header_->setStretch(spacer_index_, 0);
    header_->addWidget(tool, stretch);
}

QButtonGroup* Card::add_choices(const QStringList& captions) {
    auto* group = new QButtonGroup(this);
    for (int id = 0; const auto& caption : captions) {
        QPushButton* choice = button(caption);
        choice->setCheckable(true);
        choice->setChecked(id == 0);
        group->addButton(choice, id++);
        add_tool(choice);
    }
    return group;
}

void Card::add_body(QWidget* body, int stretch) {
    body_->addWidget(body, stretch);
}

QSplitter* splitter(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> weighted) {
    auto* result = new QSplitter(orientation);
    result->setHandleWidth(gap);
    result->setChildrenCollapsible(false);
    QList<int> sizes;
    for (const auto& [widget, weight] : weighted) {
        result->addWidget(widget);
        // Only the ratio counts, but a size below the widget's minimum would be raised to it.
        sizes.append(weight * 1000);
    }
    result->setSizes(sizes);
    return result;
}

} // namespace relaylens::theme
