#pragma once

#include <QPlainTextEdit>

namespace relaylens::events {

/// Text from a log, to be read and copied.
class TextView : public QPlainTextEdit {
    Q_OBJECT

public:
    enum class Syntax { Plain, Sql };

    explicit TextView(Syntax syntax, QWidget* parent = nullptr);

    /// Shows the start of a long text, and says so.
    void show_text(std::string_view text);

protected:
    void changeEvent(QEvent* event) override;
};

/// Opens a window on one long value.
void show_value(QWidget* parent, const QString& title, std::string_view text);

} // namespace relaylens::events
