#include "ui/connect/server_fields.h"

#include "ui/theme/controls.h"
#include "ui/theme/text.h"

#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>

namespace relaylens::connect {

using monitor::PasswordSource;
using monitor::ServerChoices;

ServerFields::ServerFields(ServerForm form) : initial_(std::move(form)) {
    setDocumentMode(true);
    add_login_page();
    add_tls_page();
    auto* page = add_page(tr("Option &files"));
    page->addRow(tr("&Login path"),
                 text_input("login_path", &ServerChoices::login_path, tr("A name of mysql_config_editor's")));
    add_file_row(page, tr("&Option file"),
                 text_input("defaults_file", &ServerChoices::defaults_file, tr("~/.my.cnf")));
    page->addRow(tr("Soc&ket"),
                 text_input("socket", &ServerChoices::socket, tr("In place of the address's host")));
    setFocusProxy(texts_.front().second);
}

QFormLayout* ServerFields::add_page(const QString& title) {
    auto* page = new QWidget;
    addTab(page, title);
    auto* rows = new QFormLayout(page);
    rows->setContentsMargins(0, theme::padding, 0, 0);
    return rows;
}

QLineEdit* ServerFields::text_input(const char* name, TextField field, const QString& hint) {
    auto* input = new QLineEdit(theme::qt(initial_.choices.*field));
    input->setObjectName(name);
    input->setPlaceholderText(hint);
    QObject::connect(input, &QLineEdit::textChanged, this, &ServerFields::edited);
    texts_.emplace_back(field, input);
    return input;
}

void ServerFields::add_file_row(QFormLayout* page, const QString& label, QLineEdit* input) {
    auto* browse = theme::button(tr("Browse…"));
    browse->setAutoDefault(false);
    browse->setAccessibleName(tr("Browse for: %1").arg(QString(label).remove(u'&')));
    QObject::connect(browse, &QPushButton::clicked, input, [this, input] {
        auto* chooser = new QFileDialog(this, {}, input->text());
        chooser->setAttribute(Qt::WA_DeleteOnClose);
        chooser->setFileMode(QFileDialog::ExistingFile);
        QObject::connect(chooser, &QFileDialog::fileSelected, input, &QLineEdit::setText);
        chooser->open();
    });
    auto* row = new QHBoxLayout;
    row->addWidget(input);
    row->addWidget(browse);
    auto* caption = new QLabel(label);
    caption->setBuddy(input);
    page->addRow(caption, row);
}

void ServerFields::add_login_page() {
    auto* page = add_page(tr("Lo&gin"));
    page->addRow(tr("&Address"), text_input("address", &ServerChoices::address,
                                            tr("db1.example.com, 10.0.0.5:3307, [::1] or a socket's path")));
    page->addRow(tr("&User"), text_input("user", &ServerChoices::user, tr("From the option files")));

    password_ = new QLineEdit(theme::qt(initial_.password));
    password_->setObjectName("password");
    password_->setEchoMode(QLineEdit::Password);
    password_->setPlaceholderText(initial_.earlier_password ? tr("Unchanged")
                                  : initial_.recorded       ? QString()
                                                            : tr("From the option files"));
    QObject::connect(password_, &QLineEdit::textChanged, this, &ServerFields::edited);
    page->addRow(tr("&Password"), password_);

    password_source_ = new QComboBox;
    password_source_->setObjectName("password_from");
    password_source_->addItems({tr("In an option file or login path"), tr("In the system keyring"),
                                tr("In memory: ask at each start")}); // In the order of PasswordSource.
    password_source_->setCurrentIndex(std::to_underlying(initial_.choices.password_source));
    page->addRow(tr("&Keep it"), password_source_);
    // A typed password and the option files exclude each other, so the latest choice wins.
    QObject::connect(password_, &QLineEdit::textEdited, this, [this] {
        if (password_source_->currentIndex() == std::to_underlying(PasswordSource::OptionFiles))
            password_source_->setCurrentIndex(std::to_underlying(PasswordSource::Keyring));
    });
    QObject::connect(password_source_, &QComboBox::currentIndexChanged, this, [this](int source) {
        if (source == std::to_underlying(PasswordSource::OptionFiles))
            password_->clear();
        Q_EMIT edited();
    });

    page->addRow(tr("SSH &bastion"), text_input("ssh", &ServerChoices::ssh,
                                                tr("None, [user@]host[:port] or a Host of ~/.ssh/config")));
    page->addRow(tr("&Name"), text_input("name", &ServerChoices::name, tr("The address")));
}

void ServerFields::add_tls_page() {
    auto* page = add_page(tr("TL&S"));
    ssl_mode_ = new QComboBox;
    ssl_mode_->setObjectName("ssl_mode");
    ssl_mode_->addItem(tr("Automatic: verified, except on a socket or loopback"));
    ssl_mode_->addItems({tr("DISABLED: not encrypted"), tr("PREFERRED: encrypted if offered, not verified"),
                         tr("REQUIRED: encrypted, not verified"), tr("VERIFY_CA: signed by the authority"),
                         tr("VERIFY_IDENTITY: signed, and for this host name")}); // In the order of SslMode.
    if (const auto mode = initial_.choices.ssl_mode)
        ssl_mode_->setCurrentIndex(std::to_underlying(*mode) + 1);
    QObject::connect(ssl_mode_, &QComboBox::currentIndexChanged, this, &ServerFields::edited);
    page->addRow(tr("&Mode"), ssl_mode_);
    add_file_row(page, tr("&Authority"),
                 text_input("ssl_ca", &ServerChoices::ssl_ca, tr("The system's, else pinned on first use")));
    add_file_row(page, tr("Client &certificate"),
                 text_input("ssl_cert", &ServerChoices::ssl_cert, tr("None")));
    add_file_row(page, tr("Client &key"), text_input("ssl_key", &ServerChoices::ssl_key, tr("None")));
}

ServerForm ServerFields::form() const {
    auto form = initial_;
    for (const auto& [field, input] : texts_)
        form.choices.*field = input->text().trimmed().toStdString();
    form.password = password_->text().toStdString();
    form.choices.password_source = static_cast<PasswordSource>(password_source_->currentIndex());
    const int mode = ssl_mode_->currentIndex();
    form.choices.ssl_mode = mode == 0 ? std::nullopt : std::optional(static_cast<mysql::SslMode>(mode - 1));
    return form;
}

} // namespace relaylens::connect
