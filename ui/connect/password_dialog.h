#pragma once

#include <QDialog>

class QCheckBox;
class QLineEdit;
class QVBoxLayout;

namespace relaylens::connect {

class PasswordDialog : public QDialog {
    Q_OBJECT

public:
    /// `account` is a description such as "ann@db1:3306".
    PasswordDialog(const std::string& account, QWidget* parent);

    /// A box below the password, with that object name.
    QCheckBox* add_choice(const char* name, const QString& text, bool checked);
    std::string password() const;

private:
    QLineEdit* password_;
    QVBoxLayout* rows_;
};

} // namespace relaylens::connect
