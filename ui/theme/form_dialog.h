#pragma once

#include <QDialog>

#include <functional>

class QFormLayout;
class QLineEdit;

namespace relaylens::theme {

class Notice;

/// Asks for a few lines of text, and deletes itself when closed. All text is plain.
class FormDialog : public QDialog {
    Q_OBJECT

public:
    FormDialog(const QString& title, const QString& explanation, const QString& confirmation,
               QWidget* parent);

    QLineEdit* add_field(const QString& label, const QString& text);
    /// Returns at once. If `apply` throws an Error, the dialog stays open and shows it.
    void ask(std::function<void()> apply);
    void accept() override;

private:
    QFormLayout* fields_;
    Notice* mistake_;
    std::function<void()> apply_;
};

} // namespace relaylens::theme
