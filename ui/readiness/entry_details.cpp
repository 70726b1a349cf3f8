#include "ui/readiness/entry_details.h"

#include "ui/readiness/paragraph.h"
#include "ui/theme/paragraph.h"
#include "ui/theme/text.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>

namespace relaylens::readiness {
namespace {

using theme::qt;
using theme::Tone;

QString fit_for_label(const QString& text) {
    constexpr qsizetype longest = 2000;
    return theme::breakable(theme::shortened(text, longest));
}

} // namespace

/// Text to be pasted elsewhere. Hidden while it has none.
class Snippet : public QFrame {
public:
    explicit Snippet(const QString& copy_caption)
        : label_(top_paragraph()), note_(top_paragraph({}, Tone::Muted)) {
        setObjectName("inset");
        label_->setFont(theme::monospace_font());
        // What is shown has invisible breaks in it, which would spoil a statement.
        label_->setTextInteractionFlags(Qt::NoTextInteraction);
        note_->setAlignment(Qt::AlignVCenter);
        auto* copy = theme::button(copy_caption);
        connect(copy, &QPushButton::clicked, this, [this] { QApplication::clipboard()->setText(text_); });
        auto* header = new QHBoxLayout;
        header->addWidget(note_, 1);
        header->addWidget(copy, 0, Qt::AlignTop);
        auto* column = new QVBoxLayout(this);
        column->addLayout(header);
        column->addWidget(label_);
    }

    void set_text(const QString& text, const QString& note) {
        text_ = text;
        label_->setText(fit_for_label(text));
        note_->setText(note);
        setVisible(!text.isEmpty());
    }

private:
    QString text_;
    theme::Label* label_;
    theme::Label* note_;
};

EntryDetails::EntryDetails(state::ViewState& view_state, bool can_mute)
    : Card(tr("Details")), can_mute_(can_mute), content_(new QWidget), title_(top_paragraph()),
      values_(top_paragraph()), why_(top_paragraph({}, Tone::Muted)), sql_(new Snippet(tr("Copy SQL"))),
      my_cnf_(new Snippet(tr("Copy lines"))), mute_(theme::button({})) {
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
            Q_EMIT view_state.mute_requested(line_.key, line_.code, !line_.muted);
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
    sql_->set_text(qt(line_.repair_sql), tr("Relaylens never runs it."));
    my_cnf_->set_text(qt(line_.my_cnf),
                      line_.needs_restart ? tr("In my.cnf, then restart.") : tr("Also in my.cnf."));
    mute_->setText(line_.muted ? tr("Unmute") : tr("Mute"));
}

} // namespace relaylens::readiness
