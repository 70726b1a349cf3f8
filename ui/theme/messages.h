#pragma once

#include "ui/theme/controls.h"

#include <QFrame>

class QBoxLayout;

namespace relaylens::theme {

/// Fills a view that has nothing to show: it is empty, loading or has failed. All text is plain.
class EmptyState : public QWidget {
    Q_OBJECT

public:
    explicit EmptyState(const QString& title = {}, const QString& text = {}, QWidget* parent = nullptr);

    void set_message(const QString& title, const QString& text = {}, Tone tone = Tone::Normal);
    /// Above the title.
    void add_icon(const QIcon& icon);
    QPushButton* add_button(const QString& text, ButtonKind kind = ButtonKind::Plain);

private:
    Label* title_;
    Label* text_;
    QBoxLayout* buttons_;
};

/// A problem or remark in place, above content that goes on working. Hidden while it has no text.
class Notice : public QFrame {
    Q_OBJECT

public:
    explicit Notice(QWidget* parent = nullptr);

    void set_message(const QString& text, Tone tone = Tone::Bad);
    QString text() const;
    QPushButton* add_button(const QString& text);

private:
    Label* sign_;
    Label* text_;
};

/// "✓", "▲" or "✕", so that a tone does not rest on colour alone. "●" for the others.
QString sign(Tone tone);

} // namespace relaylens::theme
