#include "ui/connect/server_dialog.h"

#include "models/mysql/server_error.h"
#include "ui/connect/access_view.h"
#include "ui/connect/server_fields.h"
#include "ui/theme/messages.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QDialogButtonBox>
#include <QEvent>

#include <variant>

namespace relaylens::connect {
namespace {

using TestOutcome = std::variant<mysql::AccessReport, mysql::CertificateChanged>;

TestOutcome test_login(const ServerForm& form, const std::stop_token& stop) {
    const auto completed = complete(form, stop);
    auto options = completed.server.connection;
    if (completed.password) {
        options.stored_password.reset();
        options.password = *completed.password;
    }
    try {
        return mysql::check_access(options, stop);
    } catch (const mysql::CertificateChanged& change) {
        return change;
    }
}

} // namespace

ServerDialog::ServerDialog(const QString& title, const ServerForm& form, QWidget* parent)
    : QDialog(parent), fields_(new ServerFields(form)), saved_(new QCheckBox(tr("Sa&ve for the next start"))),
      notice_(new theme::Notice), accept_certificate_(theme::button(tr("Accept the new certificate"))),
      submit_(theme::button(tr("Connect"), theme::ButtonKind::Primary)), outcome_(new QVBoxLayout) {
    setWindowTitle(title);
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(fontMetrics().averageCharWidth() * 110);
    saved_->setObjectName("saved");
    saved_->setChecked(form.saved);
    accept_certificate_->setObjectName("accept_certificate");
    accept_certificate_->setAutoDefault(false);
    accept_certificate_->hide();
    submit_->setObjectName("submit");
    auto* test_button = theme::button(tr("&Test"));
    test_button->setObjectName("test");

    auto* buttons = new QDialogButtonBox;
    buttons->addButton(test_button, QDialogButtonBox::ActionRole);
    buttons->addButton(theme::button(tr("Cancel")), QDialogButtonBox::RejectRole);
    buttons->addButton(submit_, QDialogButtonBox::AcceptRole);
    auto* footer = new QHBoxLayout;
    footer->addWidget(saved_);
    footer->addWidget(buttons);
    outcome_->addWidget(notice_);
    outcome_->addWidget(accept_certificate_, 0, Qt::AlignRight);
    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(theme::gap);
    layout->addWidget(fields_);
    layout->addLayout(outcome_);
    layout->addStretch(1);
    layout->addLayout(footer);
    submit_->setDefault(true);
    fields_->setFocus();

    QObject::connect(fields_, &ServerFields::edited, this, &ServerDialog::clear_outcome);
    QObject::connect(test_button, &QPushButton::clicked, this, &ServerDialog::test);
    QObject::connect(accept_certificate_, &QPushButton::clicked, this,
                     [this] { test_accepting({new_fingerprint_}); });
    QObject::connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, this, [this] {
        clear_outcome();
        submit_->setEnabled(false);
        auto filled = fields_->form();
        filled.saved = saved_->isChecked();
        Q_EMIT submitted(filled);
    });
}

void ServerDialog::show_failure(const QString& message) {
    submit_->setEnabled(true);
    notice_->set_message(message);
}

void ServerDialog::test_accepting(std::vector<std::string> fingerprints) {
    clear_outcome();
    notice_->set_message(tr("Connecting…"), theme::Tone::Muted);
    auto form = fields_->form();
    form.choices.accepted_certificates = std::move(fingerprints);
    running_test_.start(std::bind_front(test_login, form), [this](const items::Result<TestOutcome>& outcome) {
        if (!outcome)
            return show_failure(outcome.error());
        if (const auto* change = std::get_if<mysql::CertificateChanged>(&*outcome)) {
            new_fingerprint_ = change->fingerprint();
            accept_certificate_->show();
            return show_failure(theme::qt(change->what()));
        }
        notice_->set_message({});
        report_ = std::make_unique<AccessView>(std::get<mysql::AccessReport>(*outcome));
        outcome_->addWidget(report_.get());
        report_->show();
    });
}

/// An outcome speaks of the form as it was tested.
void ServerDialog::clear_outcome() {
    running_test_.cancel();
    report_.reset();
    notice_->set_message({});
    accept_certificate_->hide();
}

bool ServerDialog::event(QEvent* event) {
    const bool handled = QDialog::event(event);
    // A window does not follow the height of wrapped text by itself.
    if (event->type() == QEvent::LayoutRequest || event->type() == QEvent::Resize)
        setFixedHeight(layout()->hasHeightForWidth() ? layout()->totalHeightForWidth(width())
                                                     : sizeHint().height());
    return handled;
}

} // namespace relaylens::connect
