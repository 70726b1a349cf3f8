#pragma once

#include "ui/theme/theme.h"

#include <QLabel>
#include <QPushButton>

namespace relaylens::theme {

/// Plain text, whatever it holds, that can be selected and copied.
class Label : public QLabel {
    Q_OBJECT

public:
    explicit Label(const QString& text = {}, Tone tone = Tone::Normal, QWidget* parent = nullptr);

    void set_tone(Tone tone);
};

/// One line that gives way when space is short: it ends in an ellipsis and has the rest in its tooltip.
class ElidedLabel : public Label {
    Q_OBJECT

public:
    explicit ElidedLabel(const QString& text = {}, Tone tone = Tone::Normal, QWidget* parent = nullptr);

    /// For text that ends in what matters, as the names of servers do.
    void cut_in_the_middle() { elision_ = Qt::ElideMiddle; }
    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    Qt::TextElideMode elision_ = Qt::ElideRight;
};

/// Any QPushButton looks like a Plain one, and a checked one is highlighted.
enum class ButtonKind { Plain, Primary, Tab, Link };

QPushButton* button(const QString& text, ButtonKind kind = ButtonKind::Plain, QWidget* parent = nullptr);

} // namespace relaylens::theme
