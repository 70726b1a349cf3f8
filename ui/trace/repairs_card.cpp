#include "ui/trace/repairs_card.h"

#include "ui/theme/paragraph.h"
#include "ui/theme/text.h"
#include "ui/trace/parts.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QScrollArea>
#include <QTimer>

namespace relaylens::tracing {
namespace {

using namespace Qt::StringLiterals;
using theme::qt;
using theme::Tone;

theme::Label* breaking_paragraph(const QString& text, Tone tone = Tone::Normal) {
    return theme::paragraph(theme::breakable(text), tone);
}

/// All of it is copied. A long one is shown from its start, or by the comments that say what it does.
QString shown_part(const QString& sql) {
    constexpr qsizetype max_line = 400;
    const QStringList all = sql.trimmed().split(u'\n');
    const auto comments =
        std::ranges::find_if(all, [](const QString& line) { return !line.startsWith(u"-- "); }) - all.begin();
    const qsizetype max_lines = comments > 0 ? comments : 24;
    QStringList lines = all.mid(0, max_lines);
    for (QString& line : lines)
        line = theme::shortened(line, max_line);
    if (all.size() > max_lines)
        lines.append(RepairsCard::tr("… and %1 more lines").arg(all.size() - max_lines));
    return lines.join(u'\n');
}

QWidget* sql_box(const QString& sql, const QString& server) {
    auto* box = new QFrame;
    box->setObjectName("inset");
    auto* text = breaking_paragraph(shown_part(sql));
    // What is shown has invisible breaks in it, which a server would refuse.
    text->setTextInteractionFlags(Qt::NoTextInteraction);
    QFont font = theme::monospace_font();
    font.setPointSizeF(font.pointSizeF() * 0.88);
    text->setFont(font);
    const QString caption = RepairsCard::tr("Copy SQL");
    auto* copy = theme::button(caption);
    QObject::connect(copy, &QPushButton::clicked, copy, [=] {
        QApplication::clipboard()->setText(sql);
        copy->setText(RepairsCard::tr("Copied"));
        QTimer::singleShot(std::chrono::seconds(2), copy, [=] { copy->setText(caption); });
    });

    auto* header = new QHBoxLayout;
    header->addWidget(
        new theme::ElidedLabel(server.isEmpty() ? QString() : RepairsCard::tr("Run on %1").arg(server),
                               Tone::Muted),
        1);
    header->addWidget(copy);
    auto* lines = new QVBoxLayout(box);
    lines->setContentsMargins(theme::gap, 6, 6, 8);
    lines->setSpacing(2);
    lines->addLayout(header);
    lines->addWidget(text);
    return box;
}

} // namespace

RepairsCard::RepairsCard(QWidget* parent) : Card(tr("Repairs"), parent), column_(padded_column()) {
    auto* scroll = new QScrollArea;
    scroll->setWidgetResizable(true);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->setWidget(column_->parentWidget());
    scroll->viewport()->setBackgroundRole(QPalette::Base);
    add_body(scroll);
}

void RepairsCard::show_repairs(const std::vector<trace::Repair>& repairs, const trace::Inquiry& inquiry) {
    setVisible(!repairs.empty());
    set_subtitle(repairs.size() > 1 ? tr("safest first · Relaylens never runs them")
                                    : tr("Relaylens never runs them"));
    delete_items(*column_);
    for (int number = 0; const auto& repair : repairs) {
        auto* title = breaking_paragraph(repairs.size() > 1 ? u"%1. %2"_s.arg(++number).arg(qt(repair.title))
                                                            : qt(repair.title));
        title->setFont(theme::font(1, QFont::DemiBold));
        add_shown(*column_, title);
        if (!repair.consequence.empty())
            add_shown(*column_, repair.loses_data
                                    ? breaking_paragraph(u"▲ "_s + qt(repair.consequence), Tone::Warning)
                                    : breaking_paragraph(qt(repair.consequence), Tone::Muted));
        if (!repair.sql.empty())
            add_shown(*column_, sql_box(qt(repair.sql),
                                        repair.run_on ? qt(inquiry.name_of(*repair.run_on)) : QString()));
        column_->addSpacing(6);
    }
    column_->addStretch();
}

} // namespace relaylens::tracing
