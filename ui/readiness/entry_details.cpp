#include "ui/readiness/entry_details.h"

#include "ui/readiness/paragraph.h"
#include "ui/theme/paragraph.h"
#include "ui/theme/text.h"

#include <QBoxLayout>

namespace relaylens::readiness {
namespace {

using theme::qt;
using theme::Tone;

QString fit_for_label(const QString& text) {
    constexpr qsizetype longest = 2000;
    return theme::breakable(theme::shortened(text, longest));
}

} // namespace

EntryDetails::EntryDetails(state::ViewState& view_state, bool can_mute)
    : Card(tr("Details")), can_mute_(can_mute), content_(new QWidget), title_(top_paragraph()),
      values_(top_paragraph()), why_(top_paragraph({}, Tone::Muted)), sql_(new theme::Snippet),
      my_cnf_(new theme::Snippet(tr("Copy lines"))), mute_(theme::button({})) {
    title_->setFont(theme::font(1, QFont::DemiBold));
    auto* column = new QVBoxLayout(content_);
    column->setContentsMargins(theme::padding, theme::padding, theme::padding, theme::padding);
    column->setSpacing(theme::gap);
    for (auto* part : std::initializer_list<QWidget*>{title_, values_, why_, sql_, my_cnf_})
        column->addWidget(part);
    column->addStretch(1);
    add_body(scrolling(content_));
    add_tool(mute_);
    connect(mute_, &QPushButton::clicked, this, [this, &view_state] {
        if (view_state.find(line_.key))
            Q_EMIT view_state.mute_requested(line_.key, std::string(line_.code.name), !line_.muted);
    });
    show_entry(nullptr);
}

void EntryDetails::show_entry(const Entry* entry) {
    content_->setVisible(entry != nullptr);
    mute_->setVisible(entry && can_mute_ && entry->line.result == replication::CheckResult::Warn);
    if (!entry)
        return;
    line_ = entry->line;
    title_->setText(fit_for_label(entry->title));
    values_->setText(fit_for_label(!entry->place.isEmpty() ? tr("On %1").arg(entry->place)
                                   : line_.found.empty()
                                       ? QString()
                                       : tr("Found: %1\nWanted: %2").arg(qt(line_.found), qt(line_.wanted))));
    values_->setVisible(!values_->text().isEmpty());
    why_->setText(fit_for_label(qt(line_.why)));
    sql_->set_text(qt(line_.repair.sql()), tr("Relaylens never runs it."));
    my_cnf_->set_text(qt(option_file_of(line_.repair.steps)), needs_restart(line_.repair.steps)
                                                                  ? tr("In my.cnf, then restart.")
                                                                  : tr("Also in my.cnf."));
    for (auto* snippet : {sql_, my_cnf_})
        snippet->setVisible(!snippet->text().isEmpty());
    mute_->setText(line_.muted ? tr("Unmute") : tr("Mute"));
}

} // namespace relaylens::readiness
