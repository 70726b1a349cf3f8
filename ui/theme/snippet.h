#pragma once

#include "ui/theme/controls.h"

namespace relaylens::theme {

/// SQL or other text to be pasted elsewhere. A long one is shown in part, and copied whole.
class Snippet : public QFrame {
    Q_OBJECT

public:
    explicit Snippet(const QString& copy_caption = tr("Copy SQL"));

    /// `note` says what to do with it.
    void set_text(const QString& text, const QString& note);
    const QString& text() const { return text_; }

private:
    QString text_;
    Label* label_;
    Label* note_;
    QPushButton* copy_;
};

} // namespace relaylens::theme
