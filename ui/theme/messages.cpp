#include "ui/theme/messages.h"

#include "ui/theme/paragraph.h"

#include <QBoxLayout>

namespace relaylens::theme {

using namespace Qt::StringLiterals;

EmptyState::EmptyState(const QString& title, const QString& text, QWidget* parent)
    : QWidget(parent), title_(paragraph()), text_(paragraph({}, Tone::Muted)), buttons_(new QHBoxLayout) {
    title_->setFont(theme::font(1.2, QFont::DemiBold));
    buttons_->addStretch();
    buttons_->addStretch();

    auto* column = new QWidget;
    column->setMaximumWidth(fontMetrics().averageCharWidth() * 90);
    auto* lines = new QVBoxLayout(column);
    lines->setContentsMargins({});
    lines->setSpacing(gap);
    lines->addStretch();
    for (Label* label : {title_, text_}) {
        label->setAlignment(Qt::AlignCenter);
        lines->addWidget(label);
    }
    lines->addLayout(buttons_);
    lines->addStretch();

    (new QHBoxLayout(this))->addWidget(column);
    set_message(title, text);
}

void EmptyState::set_message(const QString& title, const QString& text, Tone tone) {
    title_->setText(title);
    title_->set_tone(tone);
    text_->setText(text);
    text_->setVisible(!text.isEmpty());
}

void EmptyState::add_icon(const QIcon& icon) {
    auto* picture = new QLabel;
    picture->setPixmap(icon.pixmap(QSize(56, 56), devicePixelRatio()));
    static_cast<QBoxLayout*>(title_->parentWidget()->layout())->insertWidget(1, picture, 0, Qt::AlignHCenter);
}

QPushButton* EmptyState::add_button(const QString& text, ButtonKind kind) {
    QPushButton* result = button(text, kind);
    buttons_->insertWidget(buttons_->count() - 1, result);
    return result;
}

Notice::Notice(QWidget* parent) : QFrame(parent), sign_(new Label), text_(paragraph()) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(gap, 6, gap, 6);
    row->addWidget(sign_);
    row->addWidget(text_, 1);
    hide();
}

void Notice::set_message(const QString& text, Tone tone) {
    sign_->setText(sign(tone));
    sign_->set_tone(tone);
    text_->setText(text);
    setVisible(!text.isEmpty());
}

QString Notice::text() const {
    return text_->text();
}

QPushButton* Notice::add_button(const QString& text) {
    QPushButton* result = button(text);
    layout()->addWidget(result);
    return result;
}

QString sign(Tone tone) {
    switch (tone) {
    case Tone::Good: return u"✓"_s;
    case Tone::Warning: return u"▲"_s;
    case Tone::Bad: return u"✕"_s;
    default: return u"●"_s;
    }
}

} // namespace relaylens::theme
