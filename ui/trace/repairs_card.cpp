#include "ui/trace/repairs_card.h"

#include "models/report/words/words.h"
#include "ui/theme/paragraph.h"
#include "ui/theme/snippet.h"
#include "ui/theme/text.h"
#include "ui/trace/parts.h"

#include <QBoxLayout>
#include <QScrollArea>

namespace relaylens::tracing {
namespace {

using namespace Qt::StringLiterals;
using theme::qt;
using theme::Tone;

theme::Label* breaking_paragraph(const QString& text, Tone tone = Tone::Normal) {
    return theme::paragraph(theme::breakable(text), tone);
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
        auto* title = breaking_paragraph(repairs.size() > 1
                                             ? u"%1. %2"_s.arg(++number).arg(qt(report::title_of(repair)))
                                             : qt(report::title_of(repair)));
        title->setFont(theme::font(1, QFont::DemiBold));
        add_shown(*column_, title);
        if (const QString consequence = qt(report::consequence_of(repair)); !consequence.isEmpty())
            add_shown(*column_, repair.loses_data() ? breaking_paragraph(u"▲ "_s + consequence, Tone::Warning)
                                                    : breaking_paragraph(consequence, Tone::Muted));
        if (!repair.steps.empty()) {
            auto* snippet = new theme::Snippet;
            snippet->set_text(qt(repair.sql()), repair.run_on
                                                    ? tr("Run on %1").arg(qt(inquiry.name_of(*repair.run_on)))
                                                    : QString());
            add_shown(*column_, snippet);
        }
        column_->addSpacing(6);
    }
    column_->addStretch();
}

} // namespace relaylens::tracing
