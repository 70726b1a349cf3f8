#include "ui/connect/password_dialog.h"

#include "ui/theme/controls.h"
#include "ui/theme/text.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QLineEdit>

namespace relaylens::connect {

PasswordDialog::PasswordDialog(const std::string& account, QWidget* parent)
    : QDialog(parent), password_(new QLineEdit), rows_(new QVBoxLayout(this)) {
    setWindowTitle(tr("Password"));
    setMinimumWidth(fontMetrics().averageCharWidth() * 60);
    auto* question = new theme::Label(tr("Password for %1").arg(theme::qt(account)));
    question->setWordWrap(true);
    password_->setObjectName("password");
    password_->setAccessibleName(question->text());
    password_->setEchoMode(QLineEdit::Password);

    auto* submit = theme::button(tr("Connect"), theme::ButtonKind::Primary);
    auto* buttons = new QDialogButtonBox;
    buttons->addButton(theme::button(tr("Cancel")), QDialogButtonBox::RejectRole);
    buttons->addButton(submit, QDialogButtonBox::AcceptRole);
    QObject::connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    rows_->setSpacing(theme::gap);
    rows_->addWidget(question);
    rows_->addWidget(password_);
    rows_->addWidget(buttons);
    submit->setDefault(true);
}

QCheckBox* PasswordDialog::add_choice(const char* name, const QString& text, bool checked) {
    auto* box = new QCheckBox(text);
    box->setObjectName(name);
    box->setChecked(checked);
    auto* above = rows_->itemAt(rows_->count() - 2)->widget();
    rows_->insertWidget(rows_->count() - 1, box);
    setTabOrder(above, box);
    return box;
}

std::string PasswordDialog::password() const {
    return password_->text().toStdString();
}

} // namespace relaylens::connect
