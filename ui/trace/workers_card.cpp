#include "ui/trace/workers_card.h"

#include "ui/state/appearance.h"
#include "ui/theme/paragraph.h"
#include "ui/theme/text.h"
#include "ui/trace/parts.h"
#include "ui/trace/speed_up_chart.h"

#include <QBoxLayout>

namespace relaylens::tracing {

using theme::paragraph;
using theme::qt;
using theme::Tone;

WorkersCard::WorkersCard(const state::ViewState& view_state, QWidget* parent)
    : Card(tr("Would more workers help?"), parent), view_state_(view_state), sentence_(paragraph()),
      chart_(new SpeedUpChart), basis_(paragraph({}, Tone::Muted)) {
    basis_->setFont(theme::font(0.9));
    QBoxLayout* column = padded_column();
    column->addWidget(sentence_);
    column->addWidget(chart_, 1);
    column->addWidget(basis_);
    column->addStretch();
    add_body(column->parentWidget());
}

void WorkersCard::weigh(const trace::Inquiry& inquiry, const std::string& start) {
    show_message(tr("Reading the logical clock…"));
    job_.restart([inquiry, start](
                     const std::stop_token& stop) { return trace::workers_outlook(inquiry, start, stop); },
                 [this](const items::Result<trace::WorkersOutlook>& outlook) {
                     outlook ? show_outlook(*outlook) : show_message(outlook.error(), Tone::Warning);
                 });
}

void WorkersCard::show_message(const QString& text, Tone tone) {
    job_.cancel();
    sentence_->setText(text);
    sentence_->set_tone(tone);
    chart_->hide();
    basis_->hide();
}

void WorkersCard::show_outlook(const trace::WorkersOutlook& outlook) {
    sentence_->setText(qt(outlook.sentence));
    sentence_->set_tone(Tone::Normal);
    chart_->set_outlook(outlook);
    chart_->show();
    show_text(*basis_, tr("%1 From %2 to %3.")
                           .arg(qt(outlook.basis), clock_time(view_state_, outlook.from),
                                clock_time(view_state_, outlook.to)));
}

} // namespace relaylens::tracing
