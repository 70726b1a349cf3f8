#pragma once

#include "ui/connect/server_form.h"

#include <QTabWidget>

class QComboBox;
class QFormLayout;
class QLineEdit;

namespace relaylens::connect {

/// The inputs of the server dialog. Each has an object name: that of its key in the settings.
class ServerFields : public QTabWidget {
    Q_OBJECT

public:
    explicit ServerFields(ServerForm form);

    ServerForm form() const;

Q_SIGNALS:
    void edited();

private:
    using TextField = std::string monitor::ServerChoices::*;

    QFormLayout* add_page(const QString& title);
    QLineEdit* text_input(const char* name, TextField field, const QString& hint);
    void add_file_row(QFormLayout* page, const QString& label, QLineEdit* input);
    void add_login_page();
    void add_tls_page();

    ServerForm initial_;
    std::vector<std::pair<TextField, QLineEdit*>> texts_;
    QLineEdit* password_ = nullptr;
    QComboBox* password_source_ = nullptr;
    QComboBox* ssl_mode_ = nullptr;
};

} // namespace relaylens::connect
