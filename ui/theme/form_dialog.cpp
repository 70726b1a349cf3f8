#include "ui/theme/form_dialog.h"

#include "models/base/error.h"
#include "ui/theme/messages.h"
#include "ui/theme/text.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>

namespace relaylens::theme {

FormDialog::FormDialog(const QString& title, const QString& explanation, const QString& confirmation,
                       QWidget* parent)
    : QDialog(parent), fields_(new QFormLayout), mistake_(new Notice) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(title);
    auto* text = new Label(explanation);
    text->setWordWrap(true);
    text->setMinimumWidth(fontMetrics().averageCharWidth() * 64);

    auto* buttons = new QDialogButtonBox;
    auto* confirm = button(confirmation, ButtonKind::Primary);
    buttons->addButton(confirm, QDialogButtonBox::AcceptRole);
    buttons->addButton(button(tr("Cancel")), QDialogButtonBox::RejectRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &FormDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &FormDialog::reject);

    auto* column = new QVBoxLayout(this);
    column->setSizeConstraint(QLayout::SetFixedSize);
    column->setSpacing(gap);
    column->addWidget(text);
    column->addLayout(fields_);
    column->addWidget(mistake_);
    column->addWidget(buttons);
    confirm->setDefault(true);
}

QLineEdit* FormDialog::add_field(const QString& label, const QString& text) {
    auto* field = new QLineEdit(text);
    field->setAccessibleName(label);
    fields_->addRow(label, field);
    if (fields_->rowCount() == 1)
        field->setFocus();
    return field;
}

void FormDialog::ask(std::function<void()> apply) {
    apply_ = std::move(apply);
    open();
}

void FormDialog::accept() {
    try {
        apply_();
        QDialog::accept();
    } catch (const Error& mistake) {
        mistake_->set_message(qt(mistake.what()));
    }
}

} // namespace relaylens::theme
