#include "ui/theme/snippet.h"

#include "ui/theme/paragraph.h"
#include "ui/theme/text.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QTimer>

#include <algorithm>

namespace relaylens::theme {
namespace {

/// A script is shown by the comments that say what it does, or else from its start.
QString shown_part(const QString& text) {
    constexpr qsizetype max_line = 400;
    constexpr qsizetype max_lines = 24;
    constexpr qsizetype max_whole = 1500;
    const QStringList all = text.trimmed().split(u'\n');
    const auto comments =
        std::ranges::find_if(all, [](const QString& line) { return !line.startsWith(u"-- "); }) - all.begin();
    QStringList lines = all.mid(0, comments > 0 && text.size() > max_whole ? comments : max_lines);
    for (QString& line : lines)
        line = shortened(line, max_line);
    if (all.size() > lines.size())
        lines.append(Snippet::tr("… and %1 more lines").arg(all.size() - lines.size()));
    return lines.join(u'\n');
}

} // namespace

Snippet::Snippet(const QString& copy_caption)
    : label_(paragraph()), note_(paragraph({}, Tone::Muted)), copy_(button(copy_caption)) {
    setObjectName("inset");
    QFont small = monospace_font();
    small.setPointSizeF(small.pointSizeF() * 0.88);
    label_->setFont(small);
    // What is shown has invisible breaks in it, which a server would refuse.
    label_->setTextInteractionFlags(Qt::NoTextInteraction);
    connect(copy_, &QPushButton::clicked, this, [this, copy_caption] {
        QApplication::clipboard()->setText(text_);
        copy_->setText(tr("Copied"));
        QTimer::singleShot(std::chrono::seconds(2), this,
                           [this, copy_caption] { copy_->setText(copy_caption); });
    });
    auto* header = new QHBoxLayout;
    header->addWidget(note_, 1);
    header->addWidget(copy_, 0, Qt::AlignTop);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(gap, 6, 6, 8);
    column->setSpacing(2);
    column->addLayout(header);
    column->addWidget(label_);
}

void Snippet::set_text(const QString& text, const QString& note) {
    text_ = text;
    label_->setText(breakable(shown_part(text)));
    note_->setText(breakable(note));
    copy_->setEnabled(!text.isEmpty());
}

} // namespace relaylens::theme
