#include "ui/diagnostics/diagnostics_dialog.h"

#include "models/base/diagnostic_log.h"
#include "models/base/text.h"
#include "models/platform/io/files.h"
#include "ui/theme/card.h"
#include "ui/theme/messages.h"
#include "ui/theme/search_field.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QShortcut>

namespace relaylens::diagnostics {

using namespace Qt::StringLiterals;
using theme::qt;

DiagnosticsDialog::DiagnosticsDialog(QWidget* window)
    : QDialog(window), filter_(theme::search_field(tr("Filter"))), text_(new QPlainTextEdit),
      count_(new theme::Label({}, theme::Tone::Muted)), notice_(new theme::Notice) {
    setWindowTitle(tr("Diagnostics"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(1120, 600);
    text_->setAccessibleName(tr("Diagnostic log"));
    text_->setReadOnly(true);
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    text_->setLineWrapMode(QPlainTextEdit::NoWrap);
    text_->setFont(theme::monospace_font());

    auto* card = new theme::Card(tr("Diagnostic log"));
    card->set_subtitle(tr("It names servers and accounts, and has no password or row value"));
    card->add_tool(filter_);
    card->add_body(text_);
    auto* footer = new QHBoxLayout;
    footer->addWidget(count_, 1);
    const auto add_button = [&](const QString& caption, auto slot) {
        auto* button = theme::button(caption);
        button->setAutoDefault(false);
        footer->addWidget(button);
        connect(button, &QPushButton::clicked, this, slot);
    };
    add_button(tr("&Copy"), &DiagnosticsDialog::copy);
    add_button(tr("&Save…"), &DiagnosticsDialog::ask_where_to_save);
    add_button(tr("Close"), &QDialog::reject);
    auto* column = new QVBoxLayout(this);
    column->setSpacing(theme::gap);
    column->addWidget(card, 1);
    column->addWidget(notice_);
    column->addLayout(footer);

    new QShortcut(QKeySequence::Find, this, filter_, qOverload<>(&QWidget::setFocus));
    connect(filter_, &QLineEdit::textChanged, this, &DiagnosticsDialog::show_lines);
    connect(&timer_, &QTimer::timeout, this, &DiagnosticsDialog::follow);
    timer_.start(std::chrono::seconds(1));
    // Where the end is depends on the size, which is known once it is shown.
    QTimer::singleShot(0, this, &DiagnosticsDialog::follow);
}

void DiagnosticsDialog::follow() {
    const QScrollBar* bar = text_->verticalScrollBar();
    if (bar->value() < bar->maximum() || text_->textCursor().hasSelection())
        return count_->setText(tr("Paused. To follow, scroll to the end with nothing selected."));
    lines_.clear();
    for (const auto& line : recent_diagnostics())
        lines_.append(qt(line));
    show_lines();
}

void DiagnosticsDialog::show_lines() {
    const QStringList shown = lines_.filter(filter_->text(), Qt::CaseInsensitive);
    const QString all = qt(format_count(lines_.size(), "line"));
    count_->setText(filter_->text().isEmpty() ? all
                                              : tr("%1 of %2").arg(qt(format_count(shown.size())), all));
    const int across = text_->horizontalScrollBar()->value();
    // Old lines leave from anywhere in the log, so appending the new ones would not do.
    text_->setPlainText(shown.join(u'\n'));
    text_->moveCursor(QTextCursor::End);
    text_->moveCursor(QTextCursor::StartOfLine);
    text_->verticalScrollBar()->triggerAction(QScrollBar::SliderToMaximum);
    text_->horizontalScrollBar()->setValue(across);
}

void DiagnosticsDialog::copy() {
    if (text_->textCursor().hasSelection())
        text_->copy();
    else
        QGuiApplication::clipboard()->setText(text_->toPlainText());
}

void DiagnosticsDialog::ask_where_to_save() {
    auto* dialog = new QFileDialog(this, tr("Save diagnostics"), u"relaylens-diagnostics.log"_s);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    connect(dialog, &QFileDialog::fileSelected, this, &DiagnosticsDialog::save);
    dialog->open();
}

void DiagnosticsDialog::save(const QString& file) {
    saver_.start([file, text = QString(lines_.join(u'\n') + u'\n')](
                     const std::stop_token&) { replace_file(file.toStdString(), text.toStdString()); },
                 [this, file](const items::Result<void>& saved) {
                     notice_->set_message(saved ? tr("Wrote %1.").arg(file) : saved.error(),
                                          saved ? theme::Tone::Good : theme::Tone::Bad);
                 });
}

} // namespace relaylens::diagnostics
