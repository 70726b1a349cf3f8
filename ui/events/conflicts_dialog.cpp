#include "ui/events/conflicts_dialog.h"

#include "models/base/text.h"
#include "ui/theme/controls.h"
#include "ui/theme/text.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QPlainTextEdit>

namespace relaylens::events {

using theme::qt;

void ask_about_conflicts(QWidget* parent, const recovery::ConflictsFound& conflicts,
                         const std::function<void(recovery::Conflicts)>& chosen) {
    auto* dialog = new QDialog(parent);
    dialog->setObjectName("conflictsDialog");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QDialog::tr("Rows have changed since"));

    auto* text = new theme::Label(
        QDialog::tr(
            "Undoing everything would lose later changes to %1. Keep those changes and undo the rest, or "
            "overwrite them? The same goes for rows that change before you run the script.")
            .arg(qt(format_count(conflicts.count(), "row"))));
    text->setWordWrap(true);

    auto* rows = new QPlainTextEdit;
    rows->setReadOnly(true);
    rows->setTabChangesFocus(true);
    rows->setLineWrapMode(QPlainTextEdit::NoWrap);
    rows->setAccessibleName(QDialog::tr("Rows that have changed since"));
    QStringList lines;
    for (const std::string& row : conflicts.rows())
        lines << qt(row);
    if (const auto more = conflicts.count() - conflicts.rows().size(); more > 0)
        lines << QDialog::tr("and %1 more").arg(qt(format_count(more)));
    rows->setPlainText(lines.join(u'\n'));

    auto* buttons = new QDialogButtonBox;
    const auto offer = [&](QPushButton* button, const char* name, recovery::Conflicts choice) {
        button->setObjectName(name);
        buttons->addButton(button, QDialogButtonBox::AcceptRole);
        QObject::connect(button, &QPushButton::clicked, dialog, [chosen, choice] { chosen(choice); });
    };
    auto* keep = theme::button(QDialog::tr("Keep later changes"), theme::ButtonKind::Primary);
    offer(keep, "keepButton", recovery::Conflicts::Keep);
    offer(theme::button(QDialog::tr("Overwrite them")), "overwriteButton", recovery::Conflicts::Overwrite);
    buttons->addButton(theme::button(QDialog::tr("Cancel")), QDialogButtonBox::RejectRole);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);

    auto* column = new QVBoxLayout(dialog);
    column->setSpacing(theme::gap);
    column->addWidget(text);
    column->addWidget(rows);
    column->addWidget(buttons);
    keep->setDefault(true);
    keep->setFocus();
    dialog->resize(dialog->fontMetrics().averageCharWidth() * 130, dialog->fontMetrics().height() * 22);
    dialog->open();
}

} // namespace relaylens::events
