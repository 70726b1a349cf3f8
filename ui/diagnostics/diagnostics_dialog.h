#pragma once

#include "models/items/job_runner.h"

#include <QDialog>
#include <QTimer>

class QLineEdit;
class QPlainTextEdit;

namespace relaylens::theme {
class Label;
class Notice;
} // namespace relaylens::theme

namespace relaylens::diagnostics {

/// Shows the recent lines of the diagnostic log. It follows them while its end is in view and nothing is
/// selected, and holds still otherwise.
class DiagnosticsDialog : public QDialog {
    Q_OBJECT

public:
    explicit DiagnosticsDialog(QWidget* window);

private:
    void follow();
    void show_lines();
    void copy();
    void ask_where_to_save();
    void save(const QString& file);

    QStringList lines_;
    QLineEdit* filter_;
    QPlainTextEdit* text_;
    theme::Label* count_;
    theme::Notice* notice_;
    QTimer timer_;
    items::JobRunner saver_;
};

} // namespace relaylens::diagnostics
